"""Gives a layer whose rule vllm-ascend gets wrong a routing function of its own."""

from functools import partial
from typing import Any

from vllm_ascend_patches.kernels import Rule, choose_experts
from vllm_ascend_patches.runtime.overrides import Function, wake


def rule_of(layer: Any) -> Rule:
    groups, kept = (layer.num_expert_group, layer.topk_group) if layer.use_grouped_topk else (1, 1)
    scale = getattr(layer, "routed_scaling_factor", 1.0)
    return Rule(
        layer.top_k, layer.scoring_func == "sigmoid", layer.renormalize, groups, kept, scale
    )


def take_over(layer: Any) -> None:
    layer.custom_routing_function = partial(_route, layer, rule_of(layer))
    layer.use_grouped_topk = False  # or the function would never be called
    if layer.global_num_experts == 256:
        wake("expert-routing-rule")


def _route(layer: Any, rule: Rule, hidden_states: Any, gating_output: Any, **_: Any) -> Any:
    weights, ids = choose_experts(gating_output, layer.e_score_correction_bias, rule)
    return weights.to(hidden_states.dtype), ids


def is_taken_over(routing_function: Any) -> bool:
    return getattr(routing_function, "func", None) is _route


def torch_router_errs(layer: Any) -> bool:
    rule, has_bias = rule_of(layer), layer.e_score_correction_bias is not None
    is_limited = rule.kept_groups < rule.groups
    return rule.scale != 1 or (has_bias and (is_limited or not layer.use_grouped_topk))


def fused_router_errs(layer: Any) -> bool:
    rule, has_bias = rule_of(layer), layer.e_score_correction_bias is not None
    return (
        rule.scale != 1
        or (rule.kept_groups < rule.groups and not has_bias)
        or (rule.sigmoid and not rule.normalise)
        or layer.global_num_experts <= 2 * rule.groups
    )


def check_rule(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    """For the __init__ of a layer that takes 256 experts for DeepSeek-V3's."""
    original(layer, *args, **kwargs)
    if layer.global_num_experts == 256:
        is_grouped_sigmoid = layer.use_grouped_topk and layer.scoring_func == "sigmoid"
        errs = fused_router_errs(layer) or not is_grouped_sigmoid
    else:
        errs = torch_router_errs(layer)
    if errs and layer.custom_routing_function is None:
        take_over(layer)


def hide_expert_count(original: Function, **kwargs: Any) -> Any:
    """For select_experts, which reads the count only to compare it with 256."""
    if is_taken_over(kwargs.get("custom_routing_function")):
        kwargs["global_num_experts"] = -1
    return original(**kwargs)
