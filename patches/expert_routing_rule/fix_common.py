"""Gives a layer whose rule vllm-ascend gets wrong a routing function of its own."""

from functools import partial
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake


def _groups_kept_and_scale(layer: Any) -> tuple[int, int, float]:
    groups, kept = (layer.num_expert_group, layer.topk_group) if layer.use_grouped_topk else (1, 1)
    return groups, kept, getattr(layer, "routed_scaling_factor", 1.0)


def take_over(layer: Any) -> None:
    from vllm_ascend_patches.kernels import Rule, choose_experts

    is_sigmoid = layer.scoring_func == "sigmoid"
    rule = Rule(layer.top_k, is_sigmoid, layer.renormalize, *_groups_kept_and_scale(layer))
    layer.custom_routing_function = partial(_route, layer, partial(choose_experts, rule=rule))
    layer.use_grouped_topk = False  # or the function would never be called
    if layer.global_num_experts == 256:
        wake("expert-routing-rule")


def _route(layer: Any, choose: Function, hidden_states: Any, gating_output: Any, **_: Any) -> Any:
    weights, ids = choose(gating_output, layer.e_score_correction_bias)
    return weights.to(hidden_states.dtype), ids


def is_taken_over(routing_function: Any) -> bool:
    return getattr(routing_function, "func", None) is _route


def torch_router_errs(layer: Any) -> bool:
    groups, kept, scale = _groups_kept_and_scale(layer)
    has_bias = layer.e_score_correction_bias is not None
    return scale != 1 or (has_bias and (kept < groups or not layer.use_grouped_topk))


def fused_router_errs(layer: Any) -> bool:
    groups, kept, scale = _groups_kept_and_scale(layer)
    return (
        scale != 1
        or (kept < groups and layer.e_score_correction_bias is None)
        or (layer.scoring_func == "sigmoid" and not layer.renormalize)
        or layer.global_num_experts <= 2 * groups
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
