"""Upstream: there is a router in torch and a fused one, and each knows only some routing rules.
Right: experts are chosen and weighed by the model's own rule.
Fix: where the router that a layer would get does not know its rule, give it a routing function.
"""

from typing import Any

import torch

from vllm_ascend_patches.moe import routing
from vllm_ascend_patches.runtime.hooks import after

_TORCHAIRS_LAYER = "vllm_ascend.torchair.ops.torchair_fused_moe:TorchairAscendFusedMoE"


@after("custom_layer.__init__", releases="<0.11")
@after(f"{_TORCHAIRS_LAYER}.__init__", releases=">=0.10.1,<0.11")
@after("moe_layer.__init__", releases=">=0.10.1,<0.11")
def check_router_chosen_by_expert_count(layer: Any) -> None:
    if layer.global_num_experts == routing.DEEPSEEK_V3_EXPERTS:
        check_deepseek_v3s_router(layer)
    else:
        _take_over_if(layer, _torch_router_errs(layer))


@after(f"{_TORCHAIRS_LAYER}.__init__", releases="==0.11.0")
def check_deepseek_v3s_router(layer: Any) -> None:
    """On 0.11.0 TorchAir's layer takes it for every model."""
    is_grouped_sigmoid = layer.use_grouped_topk and layer.scoring_func == "sigmoid"
    _take_over_if(layer, _fused_router_errs(layer) or not is_grouped_sigmoid)


@after("moe_layer.__init__", releases="<0.10.1")
def check_vllms_own_layer(layer: Any) -> None:
    """In a float model it always takes the router in torch."""
    if layer.quant_config is None:
        _take_over_if(layer, _torch_router_errs(layer))
    else:
        check_router_chosen_by_expert_count(layer)


@after("moe_layer.__init__", releases="==0.11.0")
def check_router_chosen_by_slot_count(layer: Any) -> None:
    """Of the slots it takes off the replicas of the setting, but not those of a map file."""
    from vllm_ascend.ascend_config import get_ascend_config

    counted = layer.global_num_experts - get_ascend_config().init_redundancy_expert
    if counted == routing.DEEPSEEK_V3_EXPERTS:
        check_deepseek_v3s_router(layer)
    else:
        _take_over_if(layer, _torch_router_errs(layer))


@after("moe_layer.__init__", releases="==0.12.0")
def check_router_chosen_by_hidden_size(layer: Any) -> None:
    from vllm_ascend.ops.fused_moe.experts_selector import check_npu_moe_gating_top_k

    token = torch.empty(layer.hidden_size, device="meta")
    fused = check_npu_moe_gating_top_k(token, layer.top_k, layer.topk_group, layer.num_expert_group)
    _take_over_if(layer, _fused_router_errs(layer) if fused else _torch_router_errs(layer))


@after("moe_layer.__init__", releases=">=0.13,<0.18")
def check_vllm_ascends_own_kernel(layer: Any) -> None:
    """It takes groups of two, and float experts hand it their scale."""
    from vllm_ascend.ops.fused_moe.experts_selector import check_npu_moe_gating_top_k

    if layer.mix_placement and layer.quant_config:
        layer.routed_scaling_factor = 1.0  # the block has the same factor, and applies it
    token = torch.empty(layer.hidden_size, device="meta")
    rule = layer.renormalize, layer.topk_group, layer.num_expert_group, layer.scoring_func
    if not check_npu_moe_gating_top_k(token, layer.top_k, *rule):
        _take_over_if(layer, _torch_router_errs(layer))
        return
    groups, kept, scale = routing.groups_kept_and_scale(layer)
    ranks_by_best = kept < groups and layer.e_score_correction_bias is None
    loses_scale = scale != 1 and layer.quant_config is not None
    _take_over_if(layer, ranks_by_best or loses_scale or layer.global_num_experts < 2 * groups)


@after("moe_layer.__init__", releases=">=0.18")
def check_with_the_scale_handed_on(layer: Any) -> None:
    """All experts hand the kernel their scale. 0.23's router in torch applies it twice."""
    from vllm_ascend.ops.fused_moe.experts_selector import check_npu_moe_gating_top_k

    if layer.scoring_func not in ("softmax", "sigmoid"):
        return
    token = torch.empty(layer.hidden_size, device="meta")
    rule = layer.renormalize, layer.topk_group, layer.num_expert_group, layer.scoring_func
    if check_npu_moe_gating_top_k(token, layer.top_k, *rule):
        groups, kept, _ = routing.groups_kept_and_scale(layer)
        ranks_by_best = kept < groups and layer.e_score_correction_bias is None
        _take_over_if(layer, ranks_by_best or layer.global_num_experts < 2 * groups)
    else:
        has_scale = getattr(layer, "_original_routed_scaling_factor", 1) != 1
        _take_over_if(layer, has_scale or _torch_router_errs(layer))


def _take_over_if(layer: Any, router_errs: bool) -> None:
    if router_errs and layer.custom_routing_function is None:
        routing.take_over(layer)


def _torch_router_errs(layer: Any) -> bool:
    groups, kept, scale = routing.groups_kept_and_scale(layer)
    has_bias = layer.e_score_correction_bias is not None
    return scale != 1 or (has_bias and (kept < groups or not layer.use_grouped_topk))


def _fused_router_errs(layer: Any) -> bool:
    groups, kept, scale = routing.groups_kept_and_scale(layer)
    return (
        scale != 1
        or (kept < groups and layer.e_score_correction_bias is None)
        or (layer.scoring_func == "sigmoid" and not layer.renormalize)
        or layer.global_num_experts <= 2 * groups
    )
