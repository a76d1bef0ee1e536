"""Upstream: the routing bias is cast to fp16/bf16.
Right: experts are chosen by small differences in it, which the cast destroys if it is large.
Fix: load it in float32, and keep it so if it is large. A small one is cast as before.
"""

from typing import Any

import torch

from vllm_ascend_patches.moe import routing
from vllm_ascend_patches.runtime.hooks import Function, before, wraps
from vllm_ascend_patches.runtime.state import State

_LOADER = "vllm.model_executor.model_loader.utils"
_LARGE = 2
_UNPATCHED_DTYPE = State[torch.dtype](__name__, "unpatched_dtype")  # on the layer


def _biased_layers(model: Any) -> list[Any]:
    layers = [each for each in model.modules() if hasattr(each, "custom_routing_function")]
    return [each for each in layers if getattr(each, "e_score_correction_bias", None) is not None]


@wraps(f"{_LOADER}:initialize_model")
def load_in_float32(original: Function, *args: Any, **kwargs: Any) -> Any:
    model = original(*args, **kwargs)
    for layer in _biased_layers(model):
        bias = layer.e_score_correction_bias
        _UNPATCHED_DTYPE.set(layer, bias.dtype)
        bias.data = bias.data.float()
    return model


@before(f"{_LOADER}:process_weights_after_loading", releases="<0.23")
def keep_if_large(model: Any) -> None:
    for layer in _biased_layers(model):
        bias, dtype = layer.e_score_correction_bias, _UNPATCHED_DTYPE.get(layer)
        if dtype in (None, torch.float32):
            continue
        if bias.abs().max() < _LARGE:
            bias.data = bias.data.to(dtype)
        elif layer.custom_routing_function is None:
            routing.take_over(layer)  # the fused operator wants the bias in the logits' type


@wraps("float_method.process_weights_after_loading", releases=">=0.23")
@wraps("quantized_method.process_weights_after_loading", releases=">=0.23")
def keep_a_layers_if_large(original: Function, method: Any, layer: Any) -> None:
    """vllm-ascend puts a function of its own in the place of the one above."""
    keep_if_large(layer)
    original(method, layer)
