"""Without the compiled extension, each expert is computed with its own rows and its own scales."""

from __future__ import annotations

from typing import Any

from torch import Tensor
from vllm.forward_context import get_forward_context
from vllm_ascend.utils import enable_custom_op

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_MLP = "vllm_ascend.ops.fused_moe.moe_mlp"


@wraps("vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod.__init__")
def wake_for_expert_lists(original: Function, method: Any) -> None:
    original(method)
    if method.dynamic_eplb:
        wake("eplb-expert-mlp-fallback")


@wraps(f"{_MLP}:quant_apply_mlp", dormant=True)
def run_expert_lists(original: Function, *args: Any, **call: Any) -> Any:
    from vllm_ascend_patches import kernels

    # `fusion` stands for W8A8, whose weights are lists under dynamic EPLB.
    if not (call.get("fusion") and call.get("dynamic_eplb")) or enable_custom_op():
        return original(*args, **call)
    if prefetcher := get_forward_context().weight_prefetch_method:
        prefetcher.maybe_prefetch_moe_weight_postprocess(call["hidden_states"])
    kinds: dict[int, type[kernels.Groups]] = {0: kernels.Ends, 1: kernels.Counts}
    return kernels.expert_mlp(
        kernels.Rows(call["hidden_states"], call.get("dynamic_scale")),
        kinds[call.get("group_list_type", 1)](call["group_list"]),
        kernels.Int8Experts(call["w1"], call["w1_scale"], call["w2"], call["w2_scale"]),
    )


@wraps(f"{_MLP}:cumsum_group_list")
def count_the_first_group(
    original: Function,
    group_list: Tensor,
    src_list_type: int,
    dst_list_type: int,
    *args: Any,
    **kwargs: Any,
) -> Any:
    if (src_list_type, dst_list_type) == (0, 1):
        from vllm_ascend_patches.kernels import Ends

        return Ends(group_list).counts().values
    return original(group_list, src_list_type, dst_list_type, *args, **kwargs)
