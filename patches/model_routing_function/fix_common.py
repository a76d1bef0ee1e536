"""Both steps stand above the exchanges, so that they hold for each."""

import inspect
from functools import partial
from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wake


def adapt_function(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    function = kwargs.get("custom_routing_function")
    if function is None or "global_num_experts" in inspect.signature(function).parameters:
        return
    on_input = layer.apply_router_weight_on_input and layer.top_k == 1
    layer.custom_routing_function = partial(_route, function, on_input)
    if on_input:
        layer.apply_router_weight_on_input, layer.input_router = False, function
        wake("model-routing-function")


def _route(function: Function, is_weighed: bool, global_num_experts: Any, **kwargs: Any) -> Any:
    weights, ids = function(**kwargs)
    weights = weights.to(kwargs["hidden_states"].dtype)
    return torch.ones_like(weights) if is_weighed else weights, ids


def weigh_input(original: Function, layer: Any, hidden_states: Any, router_logits: Any) -> Any:
    if function := vars(layer).get("input_router"):
        weights, _ = function(hidden_states, router_logits, layer.top_k, layer.renormalize)
        hidden_states = hidden_states * weights.to(hidden_states.dtype)
    return original(layer, hidden_states, router_logits)
