"""Tiny seeded checkpoints, written by transformers."""

from __future__ import annotations

import copy
import functools
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import transformers
from packaging.version import Version
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM

from vllm_ascend_patches.lab import reference
from vllm_ascend_patches.lab.models import ARCHITECTURES, COMMON, MODELS
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.lab.seeding import seed_weights, write_tokenizer
from vllm_ascend_patches.lab.shaped_checkpoints import write_shaped
from vllm_ascend_patches.lab.ties import remove_near_ties
from vllm_ascend_patches.lab.w8a8 import quantize_checkpoint
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.files import digest


@functools.cache
def _cache(parent: str) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="checkpoints-", dir=parent)


def checkpoint_for(launch: Launch) -> tuple[Path, Path]:
    """The checkpoint to serve, and a float one of the same values for the reference."""
    is_seeded = isinstance(launch.checkpoint, Seeded)
    use = launch.dtype == "float32" if is_seeded else (launch.dtype, launch.speculation)
    recipe = repr((launch.checkpoint, use))
    folder = Path(_cache(tempfile.gettempdir()).name, digest(recipe.encode()), "model")
    done = folder.with_name("reference")
    if not done.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
        twin = folder.with_name("twin")
        if isinstance(launch.checkpoint, Seeded):
            twin = _write_seeded(launch.checkpoint, launch.dtype, folder)
        else:
            write_shaped(launch, folder, twin)
        done.symlink_to(twin)
    return folder, done


def _write_seeded(seeded: Seeded, dtype: str, folder: Path) -> Path:
    reference.prepare(folder, seeded.model)
    reference.ask(functools.partial(write_checkpoint, seeded.model, **seeded.changes), folder)
    if dtype != "float32":
        remove_near_ties(folder)
    if seeded.w8a8:
        twin = quantize_checkpoint(folder, seeded.float_layers)
    else:
        twin = shutil.copytree(folder, folder.with_name("twin"))
    _drop_empty_shared_experts(folder)
    if seeded.model == "longcat_flash":
        _drop_zero_experts(folder, seeded.config()["n_routed_experts"])
    return twin


def _drop_zero_experts(folder: Path, real: int) -> None:
    """transformers 5 gives them matrices, which it never reads and no checkpoint has."""
    weights = load_file(folder / "model.safetensors")
    numbers = {name: re.search(r"\.experts\.(\d+)\.", name) for name in weights}
    kept = {name: weights[name] for name, n in numbers.items() if not n or int(n[1]) < real}
    if len(kept) < len(weights):
        save_file(kept, folder / "model.safetensors", {"format": "pt"})


def _drop_empty_shared_experts(folder: Path) -> None:
    """transformers can only make a shared expert of no width, where vLLM makes none."""
    weights = load_file(folder / "model.safetensors")
    if not all(each.numel() for each in weights.values()):
        kept = {name: each for name, each in weights.items() if each.numel()}
        save_file(kept, folder / "model.safetensors", {"format": "pt"})
        if Version(transformers.__version__).major < 5:  # later it insists on a number
            _change_config(folder, n_shared_experts=None)


def _change_config(folder: Path, **changes: Any) -> None:
    file = folder / "config.json"
    file.write_text(json.dumps({**json.loads(file.read_text()), **changes}))


def write_checkpoint(
    model_type: str,
    folder: Path,
    bias_offset: float = 0,
    head_bias_scale: float = 1,
    declared_dtype: str | None = None,
    **overrides: Any,
) -> None:
    """Save a float32 model and its tokenizer.

    `bias_offset` is added to routing biases, and `head_bias_scale` multiplies the bias of the
    output layer. `declared_dtype` goes into config.json alone. `overrides` change the
    model's configuration.
    """
    # transformers writes into nested settings, which would change every later stamp.
    settings = copy.deepcopy({**COMMON, **MODELS[model_type], **overrides})
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(model_type, **settings))
    # MiniMax's tables of decay are derived, and not in published checkpoints.
    state = {
        k: v for k, v in model.state_dict().items() if not k.endswith(("_decay", "slope_rate"))
    }
    seed_weights(state, model_type, bias_offset)
    if "lm_head.bias" in state:
        state["lm_head.bias"].mul_(head_bias_scale)
    model.save_pretrained(folder, state_dict=state)
    write_tokenizer(folder, model_type)
    if declared_dtype:
        _change_config(folder, dtype=declared_dtype)
    if model_type in ARCHITECTURES:
        _change_config(folder, architectures=[ARCHITECTURES[model_type]])
