"""Upstream: without the fused operator, a list of per-expert scales is taken for one tensor.
Right: each expert is computed with its own scales.
Fix: stack them for MC2's path, and cast them all for the other.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_UNFUSED_LISTS = Switch()


@after("w8a8_method.__init__")
def notice_unfused_lists(method: Any) -> None:
    from vllm_ascend.ascend_config import get_ascend_config

    is_fused = get_ascend_config().ascend_fusion_config.fusion_ops_gmmswigluquant
    if method.dynamic_eplb and not is_fused:
        _WITH_UNFUSED_LISTS.turn_on()


@wraps("expert_mlp:quant_apply_mlp", when=_WITH_UNFUSED_LISTS)
def pass_all_scales(original: Function, **call: Any) -> Any:
    from vllm_ascend.ascend_forward_context import _EXTRA_CTX, MoECommType

    scales = call["w1_scale"]
    if call["dynamic_eplb"] and call["w1_scale_bias"] is None:  # W4A8 has that bias
        if _EXTRA_CTX.moe_comm_type == MoECommType.MC2:
            call["w1_scale"] = [torch.stack([each.flatten() for each in scales])]
        else:
            call["w1_scale"] = [each.to(call["w2_scale"][0].dtype) for each in scales]
    return original(**call)
