"""The method reads its exchange from the step's context. All-gather follows the expert map."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

from .fix_common import build

_LAYER = "vllm.model_executor.layers.fused_moe.layer:FusedMoE"


@wraps(f"{_LAYER}.__init__")
def wake_if_split(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    if build(original, layer, *args, **kwargs) and layer.ep_size > 1:
        wake("quantized-generic-layer")


@wraps(f"{_LAYER}.forward_impl", dormant=True)
def keep_to_local_experts(original: Function, *args: Any, **kwargs: Any) -> Any:
    context = get_forward_context()
    state = context.fused_moe_state
    context.fused_moe_state = type(state).AllGather
    try:
        return original(*args, **kwargs)
    finally:
        context.fused_moe_state = state
