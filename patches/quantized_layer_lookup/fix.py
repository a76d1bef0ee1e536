"""Upstream: a fused layer is found in the quantization description only for a few listed models.
Right: the description names the checkpoint's tensors, and each layer is made of some of those.
Fix: where the lookup fails, ask again by the first tensor's name. A nameless layer waits for one.
"""

from __future__ import annotations

import copy
from functools import partial
from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.moe.quantization import kind_of, name_in_checkpoint
from vllm_ascend_patches.runtime.hooks import Function, wraps
from vllm_ascend_patches.runtime.state import State

_WAS_NAMELESS = State[bool](__name__, "was_nameless")  # on the layer


@wraps("quant_config.get_quant_method", releases="<0.23")
def look_up_by_parts(original: Function, config: Any, layer: Any, prefix: str) -> Any:
    vars(config).setdefault("packed_modules_mapping", {})  # where the model has none
    try:
        return original(config, layer, prefix)
    except KeyError:
        name = name_in_checkpoint(config, prefix)
    if name:
        return original(config, layer, name)
    # Float for now. Only the original knows this release's float method for each kind of layer.
    _WAS_NAMELESS.set(layer, True)
    in_float = copy.copy(config)
    in_float.quant_description = {"nameless.weight": "FLOAT"}
    return original(in_float, layer, "nameless")


@wraps("quant_config.get_quant_method", releases=">=0.23")
def look_up_with_options(
    original: Function, config: Any, layer: Any, prefix: str, **options: Any
) -> Any:
    return look_up_by_parts(partial(original, **options), config, layer, prefix)


@wraps("vllm.model_executor.model_loader.utils:initialize_model")
def settle_nameless_layers(original: Function, vllm_config: Any, **kwargs: Any) -> Any:
    """Once the model is whole, each layer has a name. Those that were built as float may not be."""
    from vllm.config import set_current_vllm_config

    model, config = original(vllm_config, **kwargs), vllm_config.quant_config
    for name, layer in model.named_modules():
        if kind_of(config, name) in (None, "FLOAT"):
            continue
        has_float_experts = hasattr(layer, "w2_weight") and layer.w2_weight.is_floating_point()
        if has_float_experts and getattr(layer, "quant_config", config) is None:
            raise UnsupportedLaunchError(
                f"This vLLM builds the experts of {type(model).__name__} in float only, but "
                f"{name} is quantized. Serve the float checkpoint, in any layout."
            )
        if _WAS_NAMELESS.get(layer):
            with set_current_vllm_config(vllm_config):
                _rebuild_linear(layer, config.get_quant_method(layer, name))
    return model


def _rebuild_linear(layer: Any, method: Any) -> None:
    outputs, inputs = layer.weight.shape
    del layer.weight
    layer.quant_method = method
    method.create_weights(
        layer,
        inputs,
        getattr(layer, "output_partition_sizes", [outputs]),
        layer.input_size,
        layer.output_size,
        layer.params_dtype,
        weight_loader=layer.weight_loader,
    )
