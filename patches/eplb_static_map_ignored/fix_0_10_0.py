"""As 0.9.2, and an optional all-to-all whose dispatcher belongs to the layer and takes no map."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_0_9_2 import all_gather, all_to_all, buffered_all_to_all, mc2  # noqa: F401
from .fix_common import LAYER, note_placement


@wraps(f"{LAYER}:AscendFusedMoE.__init__")
def size_dispatcher_by_slots(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    note_placement(original, layer, *args, **kwargs)
    if layer.log2phy is not None and layer.token_dispatcher is not None:
        physical, logical = layer.expert_map.physical, layer.token_dispatcher
        config = logical.config.set_num_moe_experts(len(physical.expert_map))
        layer.token_dispatcher = type(logical)(config)
        layer.token_dispatcher.physical = physical


@wraps(f"{LAYER}:fused_experts_with_all2allv", dormant=True)
def send_sequence_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    from vllm_ascend_patches import kernels

    if physical := getattr(call.get("token_dispatcher"), "physical", None):
        ids = kernels.LogicalIds(call["routing_map"])
        call["routing_map"] = kernels.route(ids, physical.own_choice)
    return original(*args, **call)
