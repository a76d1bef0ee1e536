"""Upstream: a model's routing function gets an extra argument, and its weights go on the output.
Right: vLLM's functions do not take that argument, and Llama 4's weight belongs on the input.
Fix: drop the argument. Weigh the input before any communication, so that it holds for each method.
"""

import inspect
from functools import partial
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_WEIGHS_INPUT = Switch()
_INPUT_ROUTER = State[Function](__name__, "input_router")  # on the layer


@after("moe_layer.__init__", releases="<0.23")
def adapt_function(layer: Any) -> None:
    function = layer.custom_routing_function
    if function is None or "global_num_experts" in inspect.signature(function).parameters:
        return
    on_input = layer.apply_router_weight_on_input and layer.top_k == 1
    layer.custom_routing_function = partial(_route, function, on_input)
    if on_input:
        layer.apply_router_weight_on_input = False  # weigh_input has done it by then
        _INPUT_ROUTER.set(layer, function)
        _WEIGHS_INPUT.turn_on()


@after("moe_layer.__init__", releases=">=0.23")
def adapt_only_the_weights(layer: Any) -> None:
    """This release passes no extra argument."""
    if layer.apply_router_weight_on_input and layer.custom_routing_function:
        adapt_function(layer)
        layer.custom_routing_function = partial(layer.custom_routing_function, None)


def _route(function: Function, is_weighed: bool, global_num_experts: Any, **kwargs: Any) -> Any:
    weights, ids = function(**kwargs)
    weights = weights.to(kwargs["hidden_states"].dtype)
    return torch.ones_like(weights) if is_weighed else weights, ids


@wraps("moe_layer.forward_impl", releases="<0.13", when=_WEIGHS_INPUT)
def weigh_input(original: Function, layer: Any, hidden_states: Any, router_logits: Any) -> Any:
    if function := _INPUT_ROUTER.get(layer):
        weights, _ = function(hidden_states, router_logits, layer.top_k, layer.renormalize)
        hidden_states = hidden_states * weights.to(hidden_states.dtype)
    return original(layer, hidden_states, router_logits)


@wraps("moe_layer.forward_impl", releases=">=0.13", when=_WEIGHS_INPUT)
def weigh_input_and_pass_on(
    original: Function, layer: Any, hidden_states: Any, router_logits: Any, **options: Any
) -> Any:
    return weigh_input(partial(original, **options), layer, hidden_states, router_logits)
