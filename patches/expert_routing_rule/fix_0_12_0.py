"""This release picks one of its two routers by the hidden size."""

from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import fused_router_errs, take_over, torch_router_errs


@wraps("vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__")
def check_rule(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    from vllm_ascend.ops.fused_moe.experts_selector import check_npu_moe_gating_top_k

    original(layer, *args, **kwargs)
    token = torch.empty(layer.hidden_size, device="meta")
    fused = check_npu_moe_gating_top_k(token, layer.top_k, layer.topk_group, layer.num_expert_group)
    errs = fused_router_errs if fused else torch_router_errs
    if layer.custom_routing_function is None and errs(layer):
        take_over(layer)
