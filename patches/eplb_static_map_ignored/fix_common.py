"""Every exchange is right for experts that lie in order. So it is given physical ids, which do."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor

from vllm_ascend_patches.eplb.replicas import agree_on_replicas
from vllm_ascend_patches.runtime.overrides import Function, wake

LAYER = "vllm_ascend.ops.fused_moe"


class Physical(NamedTuple):
    expert_map: Tensor  # physical id to local slot, or -1
    own_choice: Tensor  # of replicas, where a token is on one rank
    shared_choice: Tensor  # where every rank has it


def note_placement(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    if layer.log2phy is None:
        return
    wake("eplb-static-map-ignored")
    group, slots, device = layer.ep_group, layer.local_num_experts, layer.expert_map.device
    local = torch.arange(slots * group.world_size, device=device) - slots * group.rank_in_group
    own = shared = layer.log2phy.to(device)
    if layer.global_redundant_expert_num:
        shared = agree_on_replicas(layer.expert_map, group).to(device)
    # Of all that the layer has, only this map reaches every exchange.
    layer.expert_map.physical = Physical(
        torch.where((local >= 0) & (local < slots), local, -1).int(), own, shared
    )


def in_physical_ids(call: dict[str, Any], *, all_gather: bool) -> dict[str, Any]:
    """The keyword arguments of an exchange, as those of a model with one expert a slot."""
    from vllm_ascend_patches import kernels

    physical = getattr(call.get("expert_map"), "physical", None)
    if physical is None:
        return call
    table = physical.shared_choice if all_gather else physical.own_choice
    ids = kernels.route(kernels.LogicalIds(call["topk_ids"]), table)
    rest = {k: v for k, v in call.items() if k not in ("log2phy", "global_redundant_expert_num")}
    return {**rest, "topk_ids": ids, "expert_map": physical.expert_map}


def send_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    return original(*args, **in_physical_ids(call, all_gather=False))


def select_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    return original(*args, **in_physical_ids(call, all_gather=True))
