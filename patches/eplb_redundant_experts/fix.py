"""Upstream: the layer's maps have an entry per slot, the planner's one per logical expert.
Right: layers, adaptor and planner start from one placement, in maps of one length.
Fix: fill every slot, give all maps an entry per logical expert, and tell MC2 of the replicas.
"""

from __future__ import annotations

from typing import Any

import torch

from vllm_ascend_patches.eplb import placement
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, replaces, wraps
from vllm_ascend_patches.runtime.state import State

_MC2 = "token_dispatchers:TokenDispatcherWithMC2"

_WITH_REPLICAS = Switch()
_REPLICAS = State[int](__name__, "replicas")  # on MC2's dispatcher


@after("moe_layer.__init__", releases="<0.12")
def shorten_default_maps(layer: Any) -> None:
    """Those from a file are right here, and MC2 knows of the replicas."""
    experts, redundant = layer.moe_config.original_num_experts, layer.global_redundant_expert_num
    if layer.log2phy is not None and layer.expert_map is not None and len(layer.log2phy) > experts:
        held = placement.even_placement(experts, redundant, layer.ep_size)
        on_device = layer.log2phy.new_tensor
        layer.expert_map = on_device(placement.expert_map(held, layer.ep_rank, experts))
        layer.log2phy = on_device(placement.log2phy(held, layer.ep_rank, experts))


@after("moe_layer.__init__", releases=">=0.12")
def fill_every_slot(layer: Any) -> None:
    """The slots exist by now. The weight loader then follows `expert_map`."""
    from vllm_ascend.ops.fused_moe.moe_comm_method import MoECommType, get_moe_comm_method

    if layer.log2phy is None or layer.expert_map is None:  # no EPLB, or no expert parallelism
        return
    experts, redundant = layer.moe_config.original_num_experts, layer.global_redundant_expert_num
    if redundant:
        _REPLICAS.set(get_moe_comm_method(MoECommType.MC2).token_dispatcher, redundant)
        _WITH_REPLICAS.turn_on()
    file = getattr(layer, "expert_load_balancer", None)
    if file and layer.moe_instance_id < file.layers_num:
        held = file.expert_map_tensor[layer.moe_instance_id].tolist()
    else:
        held = placement.even_placement(experts, redundant, layer.ep_size)
    on_device = layer.log2phy.new_tensor
    layer.expert_map = on_device(placement.expert_map(held, layer.ep_rank, experts))
    layer.log2phy = on_device(placement.log2phy(held, layer.ep_rank, experts))


@wraps("map_reader.get_rank_placement_map", releases=">=0.12")
def size_a_layer_that_the_file_lacks(
    original: Function, reader: Any, layer_id: int, rank_id: int
) -> Any:
    """A draft layer needs as many slots as the others, since all share the dispatchers."""
    if layer_id < reader.layers_num:
        return original(reader, layer_id, rank_id)
    experts, redundant = reader.num_experts, reader.get_global_redundant_expert_num()
    held = placement.even_placement(experts, redundant, reader.ranks_num)
    expert_map = placement.expert_map(held, rank_id, experts)
    return len(held[rank_id]), torch.tensor(expert_map, dtype=torch.int32, device="npu")


@wraps(f"{_MC2}.get_dispatch_mc2_kwargs", releases=">=0.12", when=_WITH_REPLICAS)
@wraps(f"{_MC2}.get_combine_mc_kwargs", releases=">=0.12", when=_WITH_REPLICAS)
def count_replicas(original: Function, dispatcher: Any, *args: Any, **kwargs: Any) -> Any:
    """MC2 takes the length of `expert_map` for the number of slots on all ranks."""
    arguments = original(dispatcher, *args, **kwargs)
    arguments["moe_expert_num"] += _REPLICAS.get(dispatcher) or 0
    return arguments


@replaces("eplb_adaptor.get_init_expert_map_from_file")
def start_from_the_layers(adaptor: Any, num_moe_layers: int, expert_map_path: object) -> Any:
    # A copy, since the adaptor's host copies are views of the gathered maps.
    return adaptor.get_init_expert_map(num_moe_layers).clone()


@before("eplb_adaptor.init_buffer_tensor", releases=">=0.12")
def move_offsets_too(adaptor: Any) -> None:
    """The adaptor takes `[0].data[slot]` for a slot's offsets: one number of the first slot's."""
    for name, value in adaptor.param_dict.items():
        if name.endswith((".w13_weight_offset", ".w2_weight_offset")) and torch.is_tensor(value):
            adaptor.param_dict[name] = [value]


@replaces("eplb_adaptor.do_update_expert_map")
def update_expert_map(adaptor: Any, layer_id: int, updated_expert_map: torch.Tensor) -> None:
    copies = adaptor.expert_map_per_layer[layer_id], adaptor.expert_map_per_layer_cpu[layer_id]
    name = f"expert map of layer {layer_id}"
    # Both are checked before either is written.
    for copy, fitted in [(each, _fit(adaptor, updated_expert_map, each, name)) for each in copies]:
        copy.copy_(fitted)


@wraps("eplb_adaptor.do_update_log2phy_map")
def update_log2phy(
    original: Function, adaptor: Any, layer_id: int, updated_log2phy_map: torch.Tensor
) -> None:
    current = adaptor.log2phy_map_per_layer[layer_id]
    if current is not None:
        name = f"log2phy map of layer {layer_id}"
        original(adaptor, layer_id, _fit(adaptor, updated_log2phy_map, current, name))


def _fit(adaptor: Any, new: torch.Tensor, current: torch.Tensor, name: str) -> torch.Tensor:
    """`copy_` would broadcast a map of one entry, and `pad` would crop one that is too long."""
    if new.shape == current.shape:
        return new
    experts = getattr(adaptor, "global_expert_num", 1)
    if new.dim() == current.dim() == 1 and experts <= len(new) < len(current):
        # No token is routed to an id past the logical experts.
        return torch.nn.functional.pad(new, (0, len(current) - len(new)), value=-1)
    raise ValueError(
        f"The new {name} has shape {tuple(new.shape)}, "
        f"which does not fit the layer's shape {tuple(current.shape)}."
    )
