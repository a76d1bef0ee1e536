"""Upstream: without the compiled extension, a list of per-expert scales is taken for one tensor.
Right: each expert is computed with its own rows and its own scales.
Fix: run the lists through the device shim, and count the first expert's rows correctly.
"""

from __future__ import annotations

from typing import Any

from torch import Tensor
from vllm.forward_context import get_forward_context
from vllm_ascend.utils import enable_custom_op

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_EXPERT_LISTS = Switch()


@after("w8a8_method.__init__")
def notice_expert_lists(method: Any) -> None:
    if method.dynamic_eplb:
        _WITH_EXPERT_LISTS.turn_on()


@wraps("expert_mlp:quant_apply_mlp", when=_WITH_EXPERT_LISTS)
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


@wraps("expert_mlp:cumsum_group_list")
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
