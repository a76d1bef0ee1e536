"""Gives a layer a routing function that follows its model's rule, and makes upstream call it."""

from __future__ import annotations

from functools import partial
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, wraps
from vllm_ascend_patches.runtime.state import Scoped

# vllm-ascend takes any layer with this many experts for DeepSeek-V3's, and routes it so.
DEEPSEEK_V3_EXPERTS = 256

_TORCHAIRS = "vllm_ascend.torchair.ops.torchair_fused_moe"

_TAKEN_OVER, _WITH_FUSED_ROUTER = Switch(), Switch()
_RUNNING_LAYER = Scoped[Any]()


def groups_kept_and_scale(layer: Any) -> tuple[int, int, float]:
    groups, kept = (layer.num_expert_group, layer.topk_group) if layer.use_grouped_topk else (1, 1)
    return groups, kept, getattr(layer, "routed_scaling_factor", 1.0)


def arguments_of(layer: Any) -> dict[str, Any]:
    """The layer's rule, as vllm-ascend's functions take it."""
    names = (
        "top_k",
        "renormalize",
        "use_grouped_topk",
        "topk_group",
        "num_expert_group",
        "custom_routing_function",
        "scoring_func",
        "e_score_correction_bias",
        "global_num_experts",
    )
    return {name: getattr(layer, name) for name in names}


def take_over(layer: Any) -> None:
    from vllm_ascend_patches.kernels import Rule, choose_experts

    is_sigmoid = layer.scoring_func == "sigmoid"
    rule = Rule(layer.top_k, is_sigmoid, layer.renormalize, *groups_kept_and_scale(layer))
    layer.custom_routing_function = partial(_route, layer, partial(choose_experts, rule=rule))
    layer.use_grouped_topk = False  # the function does the grouping now
    _TAKEN_OVER.turn_on()
    if layer.global_num_experts == DEEPSEEK_V3_EXPERTS or type(layer).__module__ == _TORCHAIRS:
        _WITH_FUSED_ROUTER.turn_on()


def _route(layer: Any, choose: Function, hidden_states: Any, gating_output: Any, **_: Any) -> Any:
    with _RUNNING_LAYER.holding(None):  # `choose` may call the real operator
        weights, ids = choose(gating_output, layer.e_score_correction_bias)
    return weights.to(hidden_states.dtype), ids


def _is_ours(routing_function: Any) -> bool:
    return getattr(routing_function, "func", None) is _route


@wraps("expert_selection:select_experts", releases="<0.10.1", when=_TAKEN_OVER)
@wraps("expert_selection:_native_select_experts", releases=">=0.10.1", when=_TAKEN_OVER)
@wraps(f"{_TORCHAIRS}:torchair_select_experts", releases=">=0.10.1,<0.11", when=_TAKEN_OVER)
def score_only_once(original: Function, *args: Any, **call: Any) -> Any:
    """The original scores the experts before it calls a routing function, and drops the scores."""
    function: Any = call.get("custom_routing_function")
    if args or not _is_ours(function):
        return original(*args, **call)
    return function(call["hidden_states"], call["router_logits"])


@wraps("expert_selection:select_experts", releases=">=0.23", when=_TAKEN_OVER)
def scale_only_once(original: Function, **call: Any) -> Any:
    """The original scales what a routing function returns, and ours has the layer's own scale."""
    function: Any = call.get("custom_routing_function")
    if _is_ours(function):
        call["routed_scaling_factor"] /= function.args[0].routed_scaling_factor
    return original(**call)


@wraps(
    "expert_selection:_select_experts_with_fusion_ops",
    releases=">=0.10.1,<0.11",
    when=_WITH_FUSED_ROUTER,
)
def leave_to_the_function(original: Function, **call: Any) -> Any:
    """No result means that no fused operator fits. The caller then uses the routing function."""
    return (None, None, None) if _is_ours(call["custom_routing_function"]) else original(**call)


@wraps("expert_selection:_select_experts_with_fusion_ops", releases="==0.11.0", when=_TAKEN_OVER)
def leave_both_results_open(original: Function, **call: Any) -> Any:
    return (None, None) if _is_ours(call["custom_routing_function"]) else original(**call)


@wraps("float_method.apply", releases=">=0.10,<0.10.1", when=_WITH_FUSED_ROUTER)
@wraps(
    f"{_TORCHAIRS}:TorchairAscendUnquantizedFusedMoEMethod.apply",
    releases=">=0.10.1,<0.12",
    when=_WITH_FUSED_ROUTER,
)
@wraps("quantized_method.apply", releases=">=0.10,<0.12", when=_WITH_FUSED_ROUTER)
def note_running_layer(original: Function, method: Any, **call: Any) -> Any:
    """These call the operator themselves, and never look for a routing function."""
    is_ours = _is_ours(call.get("custom_routing_function"))
    with _RUNNING_LAYER.holding(call["layer"] if is_ours else None):
        return original(method, **call)


@wraps("float_method.apply", releases="<0.10", when=_WITH_FUSED_ROUTER)
@wraps("quantized_method.apply", releases="<0.10", when=_WITH_FUSED_ROUTER)
def note_any_routed_layer(original: Function, method: Any, **call: Any) -> Any:
    """When torch 2.5.1 traces _is_ours for TorchAir, it always answers no."""
    has_function = call.get("custom_routing_function") is not None
    with _RUNNING_LAYER.holding(call["layer"] if has_function else None):
        return original(method, **call)


@wraps("torch_npu:npu_moe_gating_top_k", releases="<0.12", when=_WITH_FUSED_ROUTER)
def route_by_the_layers_rule(original: Function, logits: Any, *args: Any, **kwargs: Any) -> Any:
    layer = _RUNNING_LAYER.value
    if layer is None:
        return original(logits, *args, **kwargs)
    # The logits stand in for the hidden states, of which only the type is read.
    weights, ids = layer.custom_routing_function(logits, logits)
    return weights, ids, None
