"""A float layer of a quantized model is built as in a float model."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function

from ..quantized_layer_lookup.fix import kind_of


def build(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    """Runs the layer's __init__, and returns its dynamic W8A8 method if it has one."""
    config = kwargs.get("quant_config")
    kind = hasattr(config, "quant_description") and kind_of(config, kwargs.get("prefix", ""))
    if kind == "FLOAT":
        kwargs["quant_config"] = None
    original(layer, *args, **kwargs)
    return layer.quant_method.quant_method if kind == "W8A8_DYNAMIC" else None
