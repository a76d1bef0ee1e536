"""Seeded LoRA adapters, each with the checkpoint that has it merged in, for the reference."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from vllm_ascend_patches.plan.files import digest

_RANK = 8


def adapter_for(reference: Path, targets: str) -> Path:
    """It changes the matrices in whose names the regular expression `targets` is found."""
    folder = reference.with_name(f"adapter-{digest(targets.encode())}")
    if not (folder / "adapter_config.json").exists():
        _write(reference, targets, folder)
    return folder


def merged_with(reference: Path, targets: str | None) -> Path:
    return adapter_for(reference, targets) / "merged" if targets else reference


def _write(reference: Path, targets: str, folder: Path) -> None:
    merged = shutil.copytree(reference, folder / "merged", dirs_exist_ok=True)
    weights, adapter = load_file(merged / "model.safetensors"), {}
    generator = torch.Generator().manual_seed(0)
    for name, weight in weights.items():
        if name.endswith(".weight") and weight.dim() == 2 and re.search(targets, name):
            is_embedding = "embed_tokens" in name
            matrix = weight.T if is_embedding else weight
            a = torch.randn(_RANK, matrix.shape[1], generator=generator) / _RANK**0.5
            b = torch.randn(len(matrix), _RANK, generator=generator) * matrix.std() / 2
            # The routers' channels must stay as they are. No layer writes them.
            like = weights["model.layers.0.self_attn.o_proj.weight"] if is_embedding else matrix
            b *= like.any(1, keepdim=True)
            matrix.add_(b @ a)
            module = f"base_model.model.{name.removesuffix('.weight')}"
            key = f"{module}.lora_embedding_{{}}" if is_embedding else f"{module}.lora_{{}}.weight"
            adapter.update({key.format("A"): a, key.format("B"): b})
    save_file(weights, merged / "model.safetensors", {"format": "pt"})
    save_file(adapter, folder / "adapter_model.safetensors")
    modules = sorted({name.partition(".lora_")[0].rpartition(".")[2] for name in adapter})
    settings = {"r": _RANK, "lora_alpha": _RANK, "target_modules": modules}
    (folder / "adapter_config.json").write_text(json.dumps(settings))
