"""How a checkpoint stores each layer, and which quantized layers send no tokens themselves."""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.runtime.state import State

# On a W8A8 MoE layer: its method leaves all communication to the layer, as the float method does.
LAYER_COMMUNICATES = State[bool](__name__, "layer_communicates")

# The first of the checkpoint's tensors that make up a fused layer.
_FIRST_PARTS = {
    "qkv_proj": ["q_proj"],
    "gate_up_proj": ["gate_proj"],
    "experts": ["experts.0.gate_proj", "experts.0.w1"],
}


def name_in_checkpoint(config: Any, layer_name: str) -> str | None:
    parent, _, leaf = layer_name.removeprefix("language_model.").rpartition(".")
    names = [f"{parent}.{part}".lstrip(".") for part in (leaf, *_FIRST_PARTS.get(leaf, ()))]
    return next((name for name in names if f"{name}.weight" in config.quant_description), None)


def kind_of(config: Any, layer_name: str) -> str | None:
    """Such as "FLOAT" or "W8A8_DYNAMIC". None where vllm-ascend's description does not say."""
    name = hasattr(config, "quant_description") and name_in_checkpoint(config, layer_name)
    return str(config.quant_description[f"{name}.weight"]) if name else None
