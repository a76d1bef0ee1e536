"""Upstream: some ranks get one expert more, but tokens find their rank by a plain division.
Right: a token goes to the rank that holds its expert.
Fix: add spare slots until all ranks have as many. They load nothing, and no token is sent to them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_PLACED_BY_EPLB = ("expert_map_path", "expert_map_record_path", "dynamic_eplb")


@wraps("custom_layer.__init__", releases="<0.11")
@wraps("moe_layer.__init__", releases=">=0.10.1")  # before, it follows the expert map
def add_spare_slots(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    from vllm.config import get_current_vllm_config
    from vllm.distributed import get_ep_group

    config, experts = get_current_vllm_config(), kwargs.get("num_experts", 0)
    is_split = config.parallel_config.enable_expert_parallel
    spare = -experts % get_ep_group().world_size if is_split else 0
    if not spare or any(map((config.additional_config or {}).get, _PLACED_BY_EPLB)):
        original(layer, *args, **kwargs)
        return
    original(layer, *args, **{**kwargs, "num_experts": experts + spare})
    layer.global_num_experts = experts  # routing reads this; the dispatchers keep counting slots
