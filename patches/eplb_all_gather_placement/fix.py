"""Upstream: under all-gather, the dispatcher takes a token's logical expert id for a slot.
Right: each (token, expert) pair is computed once, in a slot that holds the expert.
Fix: dispatch by the placement. With replicas, all ranks use one table, so they choose alike.
"""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from vllm.distributed import get_ep_group

from vllm_ascend_patches.eplb.replicas import agree_on_replicas
from vllm_ascend_patches.runtime.hooks import Function, Switch, wraps
from vllm_ascend_patches.runtime.state import Scoped, State

_DISPATCHER = "token_dispatchers:TokenDispatcherWithAllGather"

_WITH_CONTEXT, _WITH_A_MASK = "==0.12.0", "<0.18,!=0.12.0"  # how its steps can be corrected

_WITH_EPLB, _WITH_REPLICAS = Switch(), Switch()
# With replicas, each rank's log2phy prefers its own. Without, the ranks share log2phy itself.
_SHARED_TABLE = State[Tensor](__name__, "shared_table")  # on the layer
_RUNNING_TABLE = Scoped[Tensor]()


@wraps("float_method.process_weights_after_loading")
@wraps("quantized_method.process_weights_after_loading")
def agree_once_loaded(original: Function, method: Any, layer: Any) -> None:
    original(method, layer)
    log2phy = getattr(layer, "log2phy", None)  # a plugin's own layer has none
    if log2phy is None or layer.expert_map is None:
        return
    _WITH_EPLB.turn_on()
    if layer.global_redundant_expert_num:
        table = agree_on_replicas(layer.expert_map, get_ep_group())
        _SHARED_TABLE.set(layer, log2phy.new_empty(table.shape).copy_(table))
        _WITH_REPLICAS.turn_on()


@wraps("eplb_adaptor.do_update_expert_map", releases="<0.23", when=_WITH_REPLICAS)
def agree_after_a_move(
    original: Function, adaptor: Any, layer_id: int, updated_expert_map: Tensor
) -> None:
    original(adaptor, layer_id, updated_expert_map)
    table = _SHARED_TABLE.get(adaptor.model.model.layers[layer_id].mlp.experts)
    if table is not None:
        # In place, because captured graphs read this memory.
        table.copy_(agree_on_replicas(updated_expert_map, get_ep_group()))


@wraps("eplb_adaptor.do_update_expert_map", releases=">=0.23", when=_WITH_REPLICAS)
def agree_for_a_listed_layer(
    original: Function, adaptor: Any, layer_id: int, updated_expert_map: Tensor
) -> None:
    original(adaptor, layer_id, updated_expert_map)
    table = _SHARED_TABLE.get(adaptor.moe_layers[layer_id])
    if table is not None:
        table.copy_(agree_on_replicas(updated_expert_map, get_ep_group()))


@wraps("moe_layer.forward_impl", when=_WITH_REPLICAS)
def hand_down_the_table(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    with _RUNNING_TABLE.holding(_SHARED_TABLE.get(layer)):
        return original(layer, *args, **kwargs)


@wraps(f"{_DISPATCHER}.token_dispatch", releases=_WITH_CONTEXT, when=_WITH_EPLB)
def dispatch_by_placement(original: Function, dispatcher: Any, *args: Any, **call: Any) -> Any:
    from vllm_ascend_patches import kernels

    log2phy = call.get("log2phy")
    if log2phy is None or call.get("expert_map") is None:  # no EPLB, or no expert parallelism
        return original(dispatcher, *args, **call)
    table = log2phy if _RUNNING_TABLE.value is None else _RUNNING_TABLE.value
    states, weights = call["hidden_states"], call["topk_weights"]
    if call.get("apply_router_weight_on_input"):
        states = states * weights.to(states.dtype)
    slots, rank = dispatcher.num_experts_local, dispatcher.ep_rank
    rows, counts, places = kernels.dispatch(
        kernels.Rows(states, call.get("pertoken_scale")),
        kernels.route(kernels.LogicalIds(call["topk_ids"]), table),
        local=range(rank * slots, (rank + 1) * slots),
        total=dispatcher.ep_size * slots,
        quantize=call.get("with_quant", False),
    )
    return {
        "hidden_states": rows.values,
        "dynamic_scale": rows.scales,
        "group_list": counts.values,
        "group_list_type": 1,
        "context_metadata": {"places": places, "topk_weights": weights},
    }


@wraps(f"{_DISPATCHER}.token_combine", releases=_WITH_CONTEXT, when=_WITH_EPLB)
def combine_by_placement(
    original: Function,
    dispatcher: Any,
    hidden_states: Tensor,
    context_metadata: dict[str, Any],
    bias: Tensor | None = None,
) -> Any:
    from vllm_ascend_patches import kernels

    if "places" not in context_metadata:
        return original(dispatcher, hidden_states, context_metadata, bias)
    places, weights = context_metadata["places"], context_metadata["topk_weights"]
    return kernels.combine(hidden_states, places, weights)


@wraps("comm_method.fused_experts", releases=_WITH_A_MASK, when=_WITH_EPLB)
def run_in_physical_ids(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    """The dispatcher then meets a model with one expert per slot."""
    from vllm_ascend_patches import kernels

    dispatcher, log2phy = method.token_dispatcher, call.get("log2phy")
    is_all_gather = type(dispatcher).__name__ == "TokenDispatcherWithAllGather"
    if is_all_gather and log2phy is not None and call.get("expert_map") is not None:
        table = log2phy if _RUNNING_TABLE.value is None else _RUNNING_TABLE.value
        ids = kernels.route(kernels.LogicalIds(call["topk_ids"]), table)
        own = _own_slots(int(dispatcher.num_experts_local), ids.device)
        call.update(topk_ids=ids, expert_map=own, log2phy=None)
    return original(method, *args, **call)


@wraps("comm_method.fused_experts", releases=">=0.18", when=_WITH_EPLB)
def run_the_input_in_physical_ids(original: Function, method: Any, fused_experts_input: Any) -> Any:
    """The same, where the arguments come as one record."""
    from vllm_ascend_patches import kernels

    call, dispatcher = fused_experts_input, method.token_dispatcher
    is_all_gather = type(dispatcher).__name__ == "TokenDispatcherWithAllGather"
    if is_all_gather and call.routing.log2phy is not None:
        table = call.routing.log2phy if _RUNNING_TABLE.value is None else _RUNNING_TABLE.value
        ids = kernels.route(kernels.LogicalIds(call.topk_ids), table)
        own = _own_slots(dispatcher.num_experts_local, ids.device)
        routing = replace(call.routing, expert_map=own, log2phy=None, global_redundant_expert_num=0)
        call = replace(call, topk_ids=ids, routing=routing)
    return original(method, call)


@functools.cache
def _own_slots(slots: int, device: torch.device) -> Tensor:
    """For each physical id its slot on this rank, or -1."""
    group = get_ep_group()
    local = torch.arange(slots * group.world_size, device=device) - slots * group.rank_in_group
    return torch.where((local >= 0) & (local < slots), local, -1).int()
