"""Takes the near ties between experts out of a checkpoint.

In fp16/bf16, rounding can flip a near tie, and one flip is as large an error as a fault. Here the
routers read only channels that no layer writes, so that the token alone ranks the experts, and each
token gets an embedding that leaves no doubt. Every token can then be held to one tolerance.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from vllm_ascend_patches.lab.models import NORMS_ADD_ONE
from vllm_ascend_patches.launch.model import EXPERTS_PER_TOKEN

_CHANNELS = 16
_DRAWS = 32768
# The norms scale those channels by what the other channels hold, which depends on the context.
_SCALES = (0.45, 0.7, 1.05)
# Several times what bfloat16 rounds them by.
_LOGIT_GAP, _SCORE_GAP = 0.06, 0.02
_WRITER = re.compile(r"\.(o_proj|out_proj|down_proj|w2|output_linear)(\.weight|\.bias|_bias)?$")
_ROUTER = re.compile(r"\.(gate|router)(\.layer|\.wg|\.classifier)?\.weight$")


def remove_near_ties(folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    embeddings = next(each for name, each in weights.items() if re.search("embed_tok|wte", name))
    tokens, hidden = embeddings.shape
    for name, weight in weights.items():
        if _WRITER.search(name) and weight.numel():
            weight.narrow(weight.shape.index(hidden), 0, _CHANNELS).zero_()
        elif "norm" in name and weight.shape == (hidden,):
            neutral = 1 if name.endswith("weight") else 0
            weight[:_CHANNELS] = neutral - 1 if config["model_type"] in NORMS_ADD_ONE else neutral
        elif _ROUTER.search(name):
            weight[:, _CHANNELS:] = 0
            # Centred, so that a LayerNorm's shift changes nothing.
            weight[:, :_CHANNELS] = 2 * (weight - weight.sum(1, True) / _CHANNELS)[:, :_CHANNELS]
    draws = torch.randn(_DRAWS, _CHANNELS, generator=torch.Generator().manual_seed(0))
    margins = [_margins(draws, name, weights, config) for name in weights if _ROUTER.search(name)]
    if margins:
        # Not the widest gaps: for those tokens a faulty rule too would choose the right experts.
        safety = torch.stack(margins).amin(0).clamp(max=1)
        embeddings[:, :_CHANNELS] = draws[safety.argsort(descending=True, stable=True)[:tokens]]
        save_file(weights, folder / "model.safetensors", {"format": "pt"})


def _margins(
    draws: Tensor, router: str, weights: Mapping[str, Tensor], config: Mapping[str, Any]
) -> Tensor:
    """For each draw, the narrowest gap that decides its experts at any scale, where 1 is enough."""
    settings = {**config, **config.get("ffn_config", {})}
    k = next(settings[name] for name in EXPERTS_PER_TOKEN if name in settings)
    block = _ROUTER.split(router)[0]
    biases = [weights[n] for n in weights if n.startswith(block) and n.endswith("correction_bias")]
    scores = torch.tensor(_SCALES)[:, None, None] * (draws @ weights[router][:, :_CHANNELS].T)
    scores += weights.get(router.removesuffix("weight") + "bias", 0)
    if biases:
        is_sigmoid = "n_group" in config and config.get("scoring_func") != "softmax"
        scores = (scores.sigmoid() if is_sigmoid else scores.softmax(-1)) + biases[0]
    margins = []
    if config.get("topk_group", 1) < config.get("n_group", 1):
        groups = scores.unflatten(-1, (config["n_group"], -1))
        margin, kept = _choose(groups.topk(2 if biases else 1).values.sum(-1), config["topk_group"])
        scores = groups.masked_fill(~kept[..., None], -9).flatten(-2)
        margins.append(margin)
    margins.append(_choose(scores, k)[0])
    if k == 2:  # some models weigh their first and second choice differently
        margins.append(_choose(scores, 1)[0])
    if config["model_type"] == "phimoe":  # its weights jump where two logits come within 2%
        best = scores.topk(3).values
        margins.append((best[..., :2] - best[..., 1:] - 0.03 * best[..., :2].abs()).amin((0, 2)))
    return torch.stack(margins).amin(0) / (_SCORE_GAP if biases else _LOGIT_GAP)


def _choose(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The first scale's choice, and by how much it wins at the scale where that is least."""
    kept = scores[0] >= scores[0].topk(count).values[:, -1:]
    gaps = scores.masked_fill(~kept, 99).amin(-1) - scores.masked_fill(kept, -99).amax(-1)
    return gaps.amin(0), kept
