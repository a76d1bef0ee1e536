"""Tiny seeded checkpoints, written by transformers."""

from __future__ import annotations

import copy
import functools
import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from vllm_ascend_patches.lab.models import (
    ARCHITECTURES,
    COMMON,
    MODELS,
    NORMS_ADD_ONE,
    VOCABULARY,
)
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.lab.ties import remove_near_ties
from vllm_ascend_patches.lab.w8a8 import quantize_checkpoint


@functools.cache
def _cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="checkpoints-")


def checkpoint_for(seeded: Seeded, dtype: str) -> tuple[Path, Path]:
    """The checkpoint to serve, and a float one of the same values for the reference."""
    is_half = dtype != "float32"
    recipe = repr((seeded, is_half))
    folder = Path(_cache().name, hashlib.sha256(recipe.encode()).hexdigest(), "model")
    done = folder.with_name("reference")
    if not done.exists():
        write_checkpoint(seeded.model, folder, **seeded.changes)
        if is_half:
            remove_near_ties(folder)
        if seeded.w8a8:
            twin = quantize_checkpoint(folder, seeded.float_layers)
        else:
            twin = shutil.copytree(folder, folder.with_name("twin"))
        _drop_empty_shared_experts(folder)
        done.symlink_to(twin)
    return folder, done


def _drop_empty_shared_experts(folder: Path) -> None:
    """transformers can only make a shared expert of no width, where vLLM makes none."""
    weights = load_file(folder / "model.safetensors")
    if not all(each.numel() for each in weights.values()):
        kept = {name: each for name, each in weights.items() if each.numel()}
        save_file(kept, folder / "model.safetensors", {"format": "pt"})
        _change_config(folder, n_shared_experts=None)


def _change_config(folder: Path, **changes: Any) -> None:
    file = folder / "config.json"
    file.write_text(json.dumps({**json.loads(file.read_text()), **changes}))


def write_checkpoint(
    model_type: str,
    folder: Path,
    bias_offset: float = 0,
    head_bias_scale: float = 1,
    **overrides: Any,
) -> None:
    """Save a float32 model and a tokenizer in which token `n` is the word `tn`.

    `bias_offset` is added to routing biases, and `head_bias_scale` multiplies the bias of the
    output layer. `overrides` change the model's configuration.
    """
    # transformers writes into nested settings, which would change every later stamp.
    settings = copy.deepcopy({**COMMON, **MODELS[model_type], **overrides})
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(model_type, **settings))
    generator = torch.Generator().manual_seed(0)
    # MiniMax's tables of decay are derived, and not in published checkpoints.
    state = {
        k: v for k, v in model.state_dict().items() if not k.endswith(("_decay", "slope_rate"))
    }
    for name, tensor in sorted(state.items()):
        tensor.copy_(_weights(name, tensor.shape, generator))
        if model_type in NORMS_ADD_ONE and "norm" in name and "linear_attn" not in name:
            tensor.sub_(1)
        if name.endswith("correction_bias"):
            tensor.add_(bias_offset)
        if name == "lm_head.bias":
            tensor.mul_(head_bias_scale)
    model.save_pretrained(folder, state_dict=state)
    _tokenizer().save_pretrained(folder)
    if model_type in ARCHITECTURES:
        _change_config(folder, architectures=[ARCHITECTURES[model_type]])


def _weights(name: str, shape: torch.Size, generator: torch.Generator) -> torch.Tensor:
    noise = torch.randn(shape, generator=generator)
    if "bias" in name:
        return 0.1 * noise
    if "norm" in name and len(shape) == 1:
        return 1 + 0.1 * noise
    if "embed_tokens" in name or ".wte." in name:
        return noise
    # transformers' own scale of 0.02 makes each layer nearly a no-op, which hides faults.
    inputs = shape[1] if name.endswith("_proj") else shape[-1]  # stacked experts are [in, out]
    return noise / float(inputs**0.5)


def _tokenizer() -> PreTrainedTokenizerFast:
    words = Tokenizer(models.WordLevel({f"t{n}": n for n in range(VOCABULARY)}, unk_token="t0"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(
        tokenizer_object=words,
        chat_template="{% for message in messages %}{{ message.content }} {% endfor %}",
    )
