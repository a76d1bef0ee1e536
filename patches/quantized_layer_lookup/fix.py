"""Steps in only where vllm-ascend's own lookup has failed."""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.overrides import Function, wraps

# The first of the checkpoint's tensors that make up a fused layer.
_FIRST_PARTS = {
    "qkv_proj": ["q_proj"],
    "gate_up_proj": ["gate_proj"],
    "experts": ["experts.0.gate_proj", "experts.0.w1"],
}


def kind_of(config: Any, name: str) -> str | None:
    """Such as "FLOAT" or "W8A8_DYNAMIC"."""
    parent, _, leaf = name.removeprefix("language_model.").rpartition(".")
    keys = [f"{parent}.{part}.weight".lstrip(".") for part in (leaf, *_FIRST_PARTS.get(leaf, ()))]
    return next(filter(None, map(config.quant_description.get, keys)), None)


@wraps("vllm_ascend.quantization.quant_config:AscendQuantConfig.get_quant_method")
def look_up_by_parts(original: Function, config: Any, layer: Any, prefix: str) -> Any:
    vars(config).setdefault("packed_modules_mapping", {})  # where the model has none
    try:
        return original(config, layer, prefix)
    except KeyError:
        kind = kind_of(config, prefix)
    if kind is None:
        layer.awaits_its_name, kind = True, "FLOAT"
    config.quant_description[f"{kind}.weight"] = kind
    return original(config, layer, kind)


@wraps("vllm.model_executor.model_loader.utils:initialize_model")
def settle_nameless_layers(original: Function, vllm_config: Any, **kwargs: Any) -> Any:
    """Once the model is whole, each layer has a name. Those that were built as float may not be."""
    from vllm.config import set_current_vllm_config

    model, config = original(vllm_config, **kwargs), vllm_config.quant_config
    for name, layer in model.named_modules() if hasattr(config, "quant_description") else ():
        has_experts = hasattr(layer, "w2_weight")
        is_float = has_experts and layer.w2_weight.is_floating_point()
        if kind_of(config, name) in (None, "FLOAT"):
            continue
        if is_float and getattr(layer, "quant_config", config) is None:
            raise UnsupportedLaunchError(
                f"This vLLM builds the experts of {type(model).__name__} in float only, but "
                f"{name} is quantized. Serve the float checkpoint, in any layout."
            )
        if hasattr(layer, "awaits_its_name"):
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
