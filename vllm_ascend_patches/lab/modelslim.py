"""Stores a checkpoint as ModelSlim publishes one: static and dynamic W8A8, and norm biases."""

from __future__ import annotations

import re
from collections.abc import Mapping, MutableMapping
from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC

# A norm's bias shifts the input of these, which take it out again in their quant_bias.
_READERS = {
    "input_layernorm": r"self_attn\.([qkv]_proj|q_a_proj|kv_a_proj_with_mqa)\.weight",
    "self_attn.q_a_layernorm": r"self_attn\.q_b_proj\.weight",
}


def kind_of(name: str, kinds: Mapping[str, Any]) -> str:
    return str(kinds.get(re.sub(r"\.experts\.\d+\.", ".experts.0.", name), FLOAT))


def static_modules(kinds: Mapping[str, Any]) -> str:
    """A pattern for their names."""
    names = [name.removesuffix(".weight") for name, kind in kinds.items() if kind == STATIC]
    return "^(" + "|".join(map(re.escape, names)) + ")$"


def quantize(
    weights: MutableMapping[str, Tensor],
    kinds: Mapping[str, Any],
    inputs: Mapping[str, Tensor],
    dtype: torch.dtype,
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors to store, and their description. `weights` gets the values they stand for."""
    stored, shifts = dict(weights), _norm_biases(weights, kinds, dtype)
    stored.update({name: bias for name, bias in shifts.items() if name.endswith(".bias")})
    description = {name: kind for name, kind in kinds.items() if "." not in name}
    description.update(dict.fromkeys(stored, FLOAT))
    for name, weight in weights.items():
        if name.endswith(".weight") and (kind := kind_of(name, kinds)) != FLOAT:
            module = name.removesuffix(".weight")
            scale = _row_scales(name, weight).to(dtype).float()
            integers = (weight / scale).round()
            weights[name] = integers * scale
            parts = {"weight": integers.to(torch.int8)}
            if kind == DYNAMIC or f"{name}_scale" in kinds:
                parts.update(weight_scale=scale, weight_offset=torch.zeros_like(scale))
            if kind == STATIC:
                shift, bias = shifts.get(name, 0), weights.get(f"{module}.bias", 0)
                parts.update(_static(integers, scale[:, 0], inputs[module], shift, bias, dtype))
            stored.update({f"{module}.{part}": tensor for part, tensor in parts.items()})
            description.update({f"{module}.{part}": kind for part in parts})
    return stored, description


def _norm_biases(
    weights: Mapping[str, Tensor], kinds: Mapping[str, Any], dtype: torch.dtype
) -> dict[str, Tensor]:
    """By the name of each bias, and of its readers. It is zero unless they are all static."""
    biases: dict[str, Tensor] = {}
    for name in (name for name in kinds if name.endswith("norm.bias") and name not in weights):
        if (scale := weights.get(name.removesuffix("bias") + "weight")) is None:
            continue
        layer, _, norm = re.sub(r"(\.\d+)\.", r"\1 ", name.removesuffix(".bias")).rpartition(" ")
        pattern = re.escape(f"{layer}.") + _READERS.get(norm, "$^")
        readers = [each for each in weights if re.fullmatch(pattern, each)]
        is_undone = readers and all(kind_of(each, kinds) == STATIC for each in readers)
        bias = (0.5 * torch.arange(len(scale)).sin() * bool(is_undone)).to(dtype).float()
        biases.update(dict.fromkeys([name, *readers], bias))
    return biases


def _row_scales(name: str, weight: Tensor) -> Tensor:
    """Each expert leaves another share of the range unused, so that a neighbour's scale shows."""
    expert = re.search(r"\.experts\.(\d+)\.", name)
    headroom = 1 + (7 * int(expert[1]) % 16) / 4 if expert else 1
    return weight.abs().amax(1, keepdim=True).clamp(min=0.01) * headroom / 126


def _static(
    integers: Tensor, scale: Tensor, seen: Tensor, shift: Any, bias: Any, dtype: torch.dtype
) -> dict[str, Tensor]:
    """One scale and offset for the whole input, from what the reference was seen to get."""
    low, high = (1.1 * limit for limit in torch.aminmax(seen + shift))
    input_scale = ((high - low) / 255).to(dtype).float().reshape(1)
    input_offset = (-128 - low / input_scale).round().clamp(-127, 127)
    deq_scale = input_scale * scale
    added = (input_offset + shift / input_scale).expand(integers.shape[1])
    quant_bias = (bias / deq_scale - integers @ added).round().int()
    if dtype == torch.float16:  # an int64 that holds the bits of the float32
        deq_scale = deq_scale.view(torch.int32).long()
    return {
        "input_scale": input_scale,
        "input_offset": input_offset,
        "deq_scale": deq_scale,
        "quant_bias": quant_bias,
    }
