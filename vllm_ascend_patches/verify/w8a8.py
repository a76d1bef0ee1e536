"""Turns a float checkpoint into vllm-ascend's dynamic W8A8, and keeps its twin for the reference.

Rounding can flip a near tie between two experts, and one flip is as large an error as a fault. So
these checkpoints have no near ties, and every token can be held to one tolerance.
"""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

_WEIGHTS = "model.safetensors"
_QUANTIZED = re.compile(r"\.mlp\.(?:experts\.(\d+)\.|shared_experts?\.)?(?:gate|up|down)_proj\.w")
_ROUTING_CHANNELS = 16
_DRAWS = 256


def quantize_checkpoint(folder: Path) -> Path:
    """Quantize the MLPs in place. Returns a float checkpoint of the very same values."""
    weights = {name: each.bfloat16().float() for name, each in load_file(folder / _WEIGHTS).items()}
    _remove_near_ties(weights, json.loads((folder / "config.json").read_text()))
    stored, kinds = dict(weights), dict.fromkeys(weights, "FLOAT")
    for name, weight in weights.items():
        if match := _QUANTIZED.search(name):
            # Each expert leaves another share of the range unused, so a neighbour's scale shows.
            headroom = 1 + 7 * int(match[1] or 0) % 16 / 4
            largest = weight.abs().amax(1, keepdim=True).clamp(min=0.01)
            scale = (largest * headroom / 126).bfloat16().float()
            integers = (weight / scale).round()
            parts = {
                name: integers.to(torch.int8),
                f"{name}_scale": scale,
                f"{name}_offset": torch.zeros_like(scale),
            }
            stored.update(parts)
            kinds.update(dict.fromkeys(parts, "W8A8_DYNAMIC"))
            weights[name] = integers * scale

    twin = shutil.copytree(folder, folder.with_name(f"{folder.name}-dequantized"))
    save_file(weights, twin / _WEIGHTS, {"format": "pt"})
    save_file(stored, folder / _WEIGHTS, {"format": "pt"})
    (folder / "quant_model_description.json").write_text(json.dumps(kinds))
    return twin


def _remove_near_ties(weights: dict[str, Tensor], config: dict[str, int]) -> None:
    """Routers read only channels that no layer writes, so the token alone ranks the experts."""
    routers = []
    for name, weight in weights.items():
        if name.endswith(("o_proj.weight", "down_proj.weight")):
            weight[:_ROUTING_CHANNELS] = 0
        elif name.endswith("e_score_correction_bias"):
            weight.zero_()
        elif name.endswith(".mlp.gate.weight"):
            weight[:, _ROUTING_CHANNELS:] = 0
            weight.mul_(2)
            norm = weights[name.replace("mlp.gate", "post_attention_layernorm")]
            routers.append((weight * norm)[:, :_ROUTING_CHANNELS])

    # Of many embeddings, each token gets the one with the widest gap after its last expert.
    embeddings, k = weights["model.embed_tokens.weight"], config["num_experts_per_tok"]
    seeded = torch.Generator().manual_seed(0)
    draws = torch.randn(len(embeddings), _DRAWS, _ROUTING_CHANNELS, generator=seeded)
    draws = draws.bfloat16().float()
    best = torch.stack([(draws @ router.T).topk(k + 1).values for router in routers])
    widest = (best[..., k - 1] - best[..., k]).amin(0).argmax(1)
    embeddings[:, :_ROUTING_CHANNELS] = draws[torch.arange(len(draws)), widest]
