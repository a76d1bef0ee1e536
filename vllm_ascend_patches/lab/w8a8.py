"""Turns a float checkpoint into vllm-ascend's dynamic W8A8, and keeps its twin for reference."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Collection
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

_WEIGHTS = "model.safetensors"
_QUANTIZED = re.compile(
    r"layers\.(\d+)\.(?:mlp|block_sparse_moe)\.(?:experts\.(\d+)\.|shared_\w+\.)?"
    r"(?:gate_proj|up_proj|down_proj|w[123])\.weight"
)


def quantize_checkpoint(folder: Path, float_layers: Collection[int] = ()) -> Path:
    """Quantize the MLPs in place. Returns a float checkpoint of the very same values."""
    weights = {name: each.bfloat16().float() for name, each in load_file(folder / _WEIGHTS).items()}
    stored, kinds = dict(weights), dict.fromkeys(weights, "FLOAT")
    for name, weight in weights.items():
        if (match := _QUANTIZED.search(name)) and int(match[1]) not in float_layers:
            # Each expert leaves another share of the range unused, so a neighbour's scale shows.
            shuffled_expert = (7 * int(match[2] or 0)) % 16
            headroom = 1 + shuffled_expert / 4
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
