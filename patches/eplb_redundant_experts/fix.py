"""Layers, adaptor and planner share one placement, in maps with one entry a logical expert."""

from __future__ import annotations

from typing import Any

import torch
from vllm_ascend.ascend_config import get_ascend_config

from vllm_ascend_patches.eplb import placement
from vllm_ascend_patches.runtime.overrides import Function, replaces, wraps

_ADAPTOR = "vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor"
_MC2 = "vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithMC2"


@wraps("vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__")
def fill_every_slot(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    """The slots exist when the original returns. The weight loader then follows `expert_map`."""
    original(layer, *args, **kwargs)
    if layer.log2phy is None or layer.expert_map is None:  # no EPLB, or no expert parallelism
        return
    experts, redundant = layer.moe_config.original_num_experts, layer.global_redundant_expert_num
    # A map file overrules this setting, yet a draft layer that it leaves out is sized by it.
    get_ascend_config().init_redundancy_expert = redundant
    file = getattr(layer, "expert_load_balancer", None)
    if file and layer.moe_instance_id < file.layers_num:
        held = file.expert_map_tensor[layer.moe_instance_id].tolist()
    else:
        held = placement.even_placement(experts, redundant, layer.ep_size)
    on_device = layer.log2phy.new_tensor
    layer.expert_map = on_device(placement.expert_map(held, layer.ep_rank, experts))
    layer.log2phy = on_device(placement.log2phy(held, layer.ep_rank, experts))


def _count_replicas(original: Function, *args: Any, **kwargs: Any) -> Any:
    """MC2 takes the length of `expert_map` for the number of slots on all ranks."""
    arguments, config = original(*args, **kwargs), get_ascend_config()
    if config.dynamic_eplb or config.expert_map_record_path or config.expert_map_path:
        arguments["moe_expert_num"] += config.init_redundancy_expert
    return arguments


dispatch = wraps(f"{_MC2}.get_dispatch_mc2_kwargs")(_count_replicas)
combine = wraps(f"{_MC2}.get_combine_mc_kwargs")(_count_replicas)


@replaces(f"{_ADAPTOR}.get_init_expert_map_from_file")
def start_from_the_layers(adaptor: Any, num_moe_layers: int, expert_map_path: object) -> Any:
    # A copy, since the adaptor's host copies are views of the gathered maps.
    return adaptor.get_init_expert_map(num_moe_layers).clone()


@wraps(f"{_ADAPTOR}.init_buffer_tensor")
def move_offsets_too(original: Function, adaptor: Any, num_buffer_tensor: int) -> None:
    """The adaptor takes `[0].data[slot]` for a slot's offsets: one number of the first slot's."""
    for name, value in adaptor.param_dict.items():
        if name.endswith((".w13_weight_offset", ".w2_weight_offset")) and torch.is_tensor(value):
            adaptor.param_dict[name] = [value]
    original(adaptor, num_buffer_tensor)


@replaces(f"{_ADAPTOR}.do_update_expert_map")
def update_expert_map(adaptor: Any, layer_id: int, updated_expert_map: torch.Tensor) -> None:
    copies = adaptor.expert_map_per_layer[layer_id], adaptor.expert_map_per_layer_cpu[layer_id]
    name = f"expert map of layer {layer_id}"
    # Both are checked before either is written.
    for copy, fitted in [(each, _fit(adaptor, updated_expert_map, each, name)) for each in copies]:
        copy.copy_(fitted)


@wraps(f"{_ADAPTOR}.do_update_log2phy_map")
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
