"""Gives a checkpoint routers whose choices no rounding can change.

In fp16/bf16, rounding can flip a near tie between experts, and one flip is as large an error as a
fault. Here the routers read only channels that no layer writes, and each token sets one of them.
So each such channel stands for one choice of experts, which is pushed clear of its rivals.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, MutableMapping, Sequence

import torch
from torch import Tensor

from vllm_ascend_patches.lab.models import NORMS_ADD_ONE
from vllm_ascend_patches.launch.differences import CannotRehearse
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import EXPERTS_PER_TOKEN, Launch

ROUTER = r"\.(gate|router)(\.layer|\.wg|\.classifier|\.gate)?"
_WRITER = re.compile(r"\.(o_proj|out_proj|down_proj|w2|output_linear)(\.weight|\.bias|_bias)?$")
_BIAS = re.compile(r"(correction|expert)_bias$")
_CHOICES = 31  # one more channel stays empty, to measure a LayerNorm's shift
CHANNELS = _CHOICES + 1
_MARK = 3.0
# Many times what bfloat16 rounds them by.
_LOGIT_GAP, _SCORE_GAP = 0.2, 0.02
_PUSH = 0.1


def reserve_channels(weights: MutableMapping[str, Tensor], model_type: str) -> None:
    embeddings = next(each for name, each in weights.items() if re.search(r"embed|\.wte\.", name))
    tokens, hidden = embeddings.shape
    embeddings[:, :CHANNELS] = 0
    embeddings[torch.arange(tokens), torch.arange(tokens) % _CHOICES] = _MARK
    for name, weight in weights.items():
        if _WRITER.search(name) and weight.numel():
            is_linear = name.endswith(".weight") and weight.dim() == 2
            outputs = 0 if is_linear else len(weight.shape) - 1 - weight.shape[::-1].index(hidden)
            weight.narrow(outputs, 0, CHANNELS).zero_()
        elif re.search(r"norm(_\w)?\.", name) and weight.shape == (hidden,) and "attn." not in name:
            is_scale = name.endswith("weight") and model_type not in NORMS_ADD_ONE
            weight[:CHANNELS] = float(is_scale)


def set_routers(
    weights: MutableMapping[str, Tensor], launch: Launch, inputs: Mapping[str, Tensor]
) -> None:
    """`inputs` has what each router was seen to get. The norms scale the mark by the context."""
    marks = {_layer(name): _marks(rows) for name, rows in inputs.items()}
    for name in sorted(n for n in weights if re.search(ROUTER + r"\.weight$", n)):
        seen = marks.get(_layer(name), torch.tensor([_MARK]))
        scales = torch.stack([seen.median(), 0.8 * seen.min(), 1.2 * seen.max()]) / seen.median()
        biases = [weights[n] for n in weights if _BIAS.search(n) and _layer(n) == _layer(name)]
        generator = torch.Generator().manual_seed(_layer(name))
        logits = 1.5 * torch.randn(_CHOICES, len(weights[name]), generator=generator)
        _separate(logits, scales, biases, launch)
        weights[name].zero_()
        weights[name][:, :_CHOICES] = logits.T / seen.median()
        weights[name][:, _CHOICES] = -weights[name].sum(1)
        if (linear_bias := weights.get(name.removesuffix("weight") + "bias")) is not None:
            linear_bias.zero_()


def _layer(name: str) -> int:
    return int(re.findall(r"\d+", name)[0])


def _marks(rows: Tensor) -> Tensor:
    marks = rows[:, :_CHOICES].amax(1) - rows[:, _CHOICES]
    return marks[marks != 0]  # an MTP layer gets no token at the first position


def _separate(logits: Tensor, scales: Tensor, biases: Sequence[Tensor], launch: Launch) -> None:
    """Only as far as needed, so that a faulty routing rule still chooses other experts."""
    count, gap = int(launch.setting(*EXPERTS_PER_TOKEN)), _SCORE_GAP if biases else _LOGIT_GAP
    groups, kept_groups = (int(launch.setting(name) or 1) for name in ("n_group", "topk_group"))
    is_sigmoid = FEATURES["sigmoid"].is_in(launch) or launch.model == "afmoe"
    for _ in range(1000):
        scores = scales[:, None, None] * logits
        if biases:
            scores = (scores.sigmoid() if is_sigmoid else scores.softmax(-1)) + biases[0].flatten()
        pushes = torch.zeros_like(logits)
        if kept_groups < groups:
            grouped = scores.unflatten(-1, (groups, -1))
            best = grouped.topk(min(2 if biases else 1, grouped.shape[-1])).values.sum(-1)
            kept, group_pushes = _pushes(best, kept_groups, gap)
            pushes += group_pushes.repeat_interleave(grouped.shape[-1], -1)
            scores = grouped.masked_fill(~kept[..., None], -torch.inf).flatten(-2)
        pushes += _pushes(scores, count, gap)[1]
        if count == 2:  # some models weigh their first and second choice differently
            pushes += _pushes(scores, 1, gap)[1]
        if not pushes.any():
            return
        logits += pushes
    raise CannotRehearse("this model, as no router without near ties was found for it")


def _pushes(scores: Tensor, count: int, gap: float) -> tuple[Tensor, Tensor]:
    """The first scale's choice, and a push apart for all that come too close at any scale."""
    kept = torch.zeros_like(scores[0], dtype=torch.bool).scatter(-1, scores[0].topk(count)[1], True)
    weakest = scores.masked_fill(~kept, torch.inf).amin(-1, keepdim=True)
    strongest = scores.masked_fill(kept, -torch.inf).amax(-1, keepdim=True)
    up = (kept & (scores < strongest + gap)).any(0)
    down = (~kept & (scores > weakest - gap)).any(0)
    return kept, _PUSH * (0.3 * up - 1.0 * down)
