"""Upstream: in a float16 model, dynamic W8A8 hands the int8 matmuls float16 scales.
Right: they take float32 scales for a float16 output, and bfloat16 scales for a bfloat16 output.
Fix: widen a linear layer's scales to float32. Run the experts in bfloat16, and convert back.
"""

import dataclasses
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, wraps

_TORCHAIRS = "vllm_ascend.torchair.quantization.torchair_w8a8_dynamic:TorchairAscendW8A8Dynamic"
_WITH_THEM = ">=0.10.1,<0.12"

_WITH_LINEAR_LAYERS, _WITH_EXPERTS = Switch(), Switch()


@wraps("w8a8_linear.process_weights_after_loading")
@wraps(f"{_TORCHAIRS}LinearMethod.process_weights_after_loading", releases=_WITH_THEM)
def widen_scales(original: Function, method: Any, layer: Any) -> None:
    if layer.weight_scale.dtype == torch.float16:
        layer.weight_scale.data = layer.weight_scale.data.float()
        _WITH_LINEAR_LAYERS.turn_on()
    original(method, layer)


@wraps("w8a8_method.process_weights_after_loading")
@wraps(f"{_TORCHAIRS}FusedMoEMethod.process_weights_after_loading", releases=_WITH_THEM)
def convert_expert_scales(original: Function, method: Any, layer: Any) -> None:
    if layer.w2_weight_scale.dtype == torch.float16:
        for scale in (layer.w13_weight_scale, layer.w2_weight_scale):
            scale.data = scale.data.bfloat16()
        if hasattr(method, "in_dtype"):  # it gives the routing weights this type
            method.in_dtype = torch.bfloat16
        _WITH_EXPERTS.turn_on()
    original(method, layer)


@wraps("w8a8_method.apply", releases=">=0.11,!=0.12.0", when=_WITH_EXPERTS)
def run_in_bfloat16_with_counts(
    original: Function, method: Any, layer: Any, x: Any, *args: Any, **kwargs: Any
) -> Any:
    """The output may come with the experts' load."""
    result = original(method, layer, x.bfloat16() if x.is_floating_point() else x, *args, **kwargs)
    if dataclasses.is_dataclass(result):
        return dataclasses.replace(result, routed_out=result.routed_out.half())  # type: ignore
    return (result[0].half(), *result[1:]) if isinstance(result, tuple) else result.half()


@wraps("w8a8_method.apply", releases="<0.13,!=0.11.0", when=_WITH_EXPERTS)
@wraps(f"{_TORCHAIRS}FusedMoEMethod.apply", releases=_WITH_THEM, when=_WITH_EXPERTS)
def run_experts_in_bfloat16(
    original: Function, method: Any, layer: Any, x: Any, *args: Any, **kwargs: Any
) -> Any:
    rows = x.bfloat16() if x.is_floating_point() else x
    result = original(method, layer, rows, *args, **kwargs)
    if isinstance(result, tuple):  # under dynamic EPLB, the experts' loads come with it
        return result[0].half(), *result[1:]
    return result.half()


@wraps(
    "vllm_ascend.models.deepseek_v2:CustomDeepseekV2MLP.forward",
    releases="<0.11",
    when=_WITH_LINEAR_LAYERS,
)
@wraps(
    "vllm_ascend.torchair.models.torchair_deepseek_v2:TorchairDeepseekV2MLP.forward",
    releases=_WITH_THEM,
    when=_WITH_LINEAR_LAYERS,
)
def keep_the_inputs_type(original: Function, mlp: Any, x: Any) -> Any:
    """Quantized, it always answers in bfloat16."""
    return original(mlp, x).to(x.dtype)
