"""Upstream: VLLM_ASCEND_ENABLE_NZ=0 leaves the weights of W8A8 experts in plain format.
Right: their fused operator takes NZ only.
Fix: convert them once they are loaded, as without the switch. Other weights stay plain.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("w8a8_method.process_weights_after_loading")
def convert_experts(original: Function, method: Any, layer: Any) -> None:
    from vllm_ascend.utils import is_enable_nz

    original(method, layer)
    if is_enable_nz():
        return
    from vllm_ascend_patches.kernels.formats import convert_to_nz

    if method.dynamic_eplb:  # it keeps a tensor for each expert
        convert_to_nz(*layer.w13_weight_list, *layer.w2_weight_list)
    else:
        convert_to_nz(layer.w13_weight, layer.w2_weight)
