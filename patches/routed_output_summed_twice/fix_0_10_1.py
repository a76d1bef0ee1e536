"""On this release every block all-reduces, unless its layer has reduce_results."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

from .fix_common import as_partial_sum

_LAYER = "vllm_ascend.ops.common_fused_moe:AscendFusedMoE"
_IS_COMPLETE = {"AllGatherCommImpl": False, "AlltoAllCommImpl": True, "MC2CommImpl": True}


@wraps(f"{_LAYER}.__init__")
def wake_from_sixteen_ranks(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    if layer.moe_config.ep_size >= 16:  # below that the layer always takes all-gather
        wake("routed-output-summed-twice")


@wraps(f"{_LAYER}.forward_impl", dormant=True)
def leave_partial_sum(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    routed = original(layer, *args, **kwargs)
    if layer.reduce_results:
        return routed
    method = type(get_forward_context().moe_comm_method).__name__
    return as_partial_sum(routed, method, _IS_COMPLETE)
