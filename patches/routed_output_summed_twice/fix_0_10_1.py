"""On this release every block all-reduces, unless its layer has reduce_results."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import as_partial_sum

_IS_COMPLETE = {"AllGatherCommImpl": False, "AlltoAllCommImpl": True, "MC2CommImpl": True}


@wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.forward_impl")
def leave_partial_sum(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    routed = original(layer, *args, **kwargs)
    if layer.reduce_results:
        return routed
    # The method that ran: below 16 ranks the layer overrules the one that the step names.
    method = type(get_forward_context().moe_comm_method).__name__
    return as_partial_sum(routed, method, _IS_COMPLETE)
