"""Adds spare slots at the end, which load nothing and which no token is sent to."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function

_PLACED_BY_EPLB = ("expert_map_path", "expert_map_record_path", "dynamic_eplb")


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
    layer.global_num_experts = experts  # routing reads this; the exchanges keep the larger count
