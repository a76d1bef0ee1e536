"""Upstream: weights are loaded where the map says, but tokens go where experts would be without it.
Right: a token goes to a slot that holds its expert.
Fix: hand each communication method physical ids. Those lie in order, as it expects.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor

from vllm_ascend_patches.eplb.replicas import agree_on_replicas
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped, State

_LAYER = "vllm_ascend.ops.fused_moe"
# Each method is a function of its own there. W8A8's MC2 and all-to-all follow the map already.
_ONE_FUNCTION_EACH = "<0.10.1"
_WITH_SEQUENCE_DISPATCHER = "==0.10.0"


class _Physical(NamedTuple):
    expert_map: Tensor  # physical id to local slot, or -1
    own_choice: Tensor  # of replicas, where a token is on one rank
    shared_choice: Tensor  # where every rank has it


_WITH_A_MAP = Switch()
_PHYSICAL = State[_Physical](__name__, "physical")  # on the layer
_RUNNING = Scoped[_Physical]()


@after("custom_layer.__init__")
def note_placement(layer: Any) -> None:
    if layer.log2phy is None:
        return
    group, slots, device = layer.ep_group, layer.local_num_experts, layer.expert_map.device
    local = torch.arange(slots * group.world_size, device=device) - slots * group.rank_in_group
    expert_map = torch.where((local >= 0) & (local < slots), local, -1).int()
    own = shared = layer.log2phy.to(device)
    if layer.global_redundant_expert_num:
        shared = agree_on_replicas(layer.expert_map, group).to(device)
    _PHYSICAL.set(layer, _Physical(expert_map, own, shared))
    _WITH_A_MAP.turn_on()


@wraps("float_method.apply", when=_WITH_A_MAP)
@wraps("quantized_method.apply", when=_WITH_A_MAP)
def hand_down_placement(original: Function, method: Any, **call: Any) -> Any:
    with _RUNNING.holding(_PHYSICAL.get(call["layer"])):
        return original(method, **call)


@wraps(f"{_LAYER}:unified_fused_experts_eager", releases=">=0.10.1", when=_WITH_A_MAP)
def communicate_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    from vllm.forward_context import get_forward_context

    dispatcher = type(get_forward_context().token_dispatcher).__name__
    all_gather = dispatcher == "TokenDispatcherWithAllGather"
    return original(*args, **_in_physical_ids(call, all_gather=all_gather))


@wraps(f"{_LAYER}:fused_experts_with_mc2", releases=_ONE_FUNCTION_EACH, when=_WITH_A_MAP)
@wraps(f"{_LAYER}:fused_experts_with_all2all", releases=_ONE_FUNCTION_EACH, when=_WITH_A_MAP)
@wraps(f"{_LAYER}:fused_experts_with_all2all_buffer", releases=_ONE_FUNCTION_EACH, when=_WITH_A_MAP)
def send_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    return original(*args, **_in_physical_ids(call, all_gather=False))


@wraps(
    "vllm_ascend.quantization.w8a8_dynamic:fused_experts_with_allgather",
    releases=_ONE_FUNCTION_EACH,
    when=_WITH_A_MAP,
)
def select_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    return original(*args, **_in_physical_ids(call, all_gather=True))


@after("custom_layer.__init__", releases=_WITH_SEQUENCE_DISPATCHER)
def size_dispatcher_by_slots(layer: Any) -> None:
    """This optional all-to-all has a dispatcher that belongs to the layer, and takes no map."""
    logical = layer.token_dispatcher
    if layer.log2phy is not None and logical is not None:
        slots = layer.local_num_experts * layer.ep_group.world_size
        layer.token_dispatcher = type(logical)(logical.config.set_num_moe_experts(slots))


@wraps(
    f"{_LAYER}:fused_experts_with_all2allv", releases=_WITH_SEQUENCE_DISPATCHER, when=_WITH_A_MAP
)
def send_sequence_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    if physical := _RUNNING.value:
        call["routing_map"] = _route(call["routing_map"], physical.own_choice)
    return original(*args, **call)


def _in_physical_ids(call: dict[str, Any], *, all_gather: bool) -> dict[str, Any]:
    """The keyword arguments, as those of a model with one expert per slot."""
    physical = _RUNNING.value
    if physical is None:
        return call
    ids = _route(call["topk_ids"], physical.shared_choice if all_gather else physical.own_choice)
    rest = {k: v for k, v in call.items() if k not in ("log2phy", "global_redundant_expert_num")}
    return {**rest, "topk_ids": ids, "expert_map": physical.expert_map}


def _route(ids: Tensor, table: Tensor) -> Tensor:
    from vllm_ascend_patches import kernels

    return kernels.route(kernels.LogicalIds(ids), table)
