"""Loads each routing bias in float32, and rounds it as stock does unless that would matter."""

from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wraps

_LOADER = "vllm.model_executor.model_loader.utils"
_LARGE = 2


def _biased_layers(model: Any) -> list[Any]:
    layers = [each for each in model.modules() if hasattr(each, "custom_routing_function")]
    return [each for each in layers if getattr(each, "e_score_correction_bias", None) is not None]


@wraps(f"{_LOADER}:initialize_model")
def load_in_float32(original: Function, *args: Any, **kwargs: Any) -> Any:
    model = original(*args, **kwargs)
    for layer in _biased_layers(model):
        bias = layer.e_score_correction_bias
        layer.stock_bias_dtype = bias.dtype
        bias.data = bias.data.float()
    return model


@wraps(f"{_LOADER}:process_weights_after_loading")
def keep_if_large(original: Function, model: Any, *args: Any, **kwargs: Any) -> None:
    from ..expert_routing_rule.fix_common import take_over

    for layer in _biased_layers(model):
        bias, dtype = layer.e_score_correction_bias, getattr(layer, "stock_bias_dtype", None)
        if dtype in (None, torch.float32):
            continue
        if bias.abs().max() < _LARGE:
            bias.data = bias.data.to(dtype)
        elif layer.custom_routing_function is None:
            take_over(layer)  # the fused operator wants the bias in the logits' type
    original(model, *args, **kwargs)
