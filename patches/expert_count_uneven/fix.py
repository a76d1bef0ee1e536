"""Upstream: some ranks get one expert more, but tokens find their rank by a plain division.
Right: a token goes to the rank that holds its expert.
Fix: add spare slots until all ranks have as many. They load nothing, and no token is sent to them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_PLACED_BY_EPLB = ("expert_map_path", "expert_map_record_path", "dynamic_eplb")


@wraps("custom_layer.__init__", releases="<0.11")
@wraps("moe_layer.__init__", releases=">=0.10.1,<0.18")  # before, it follows the expert map
@wraps(
    "vllm_ascend.torchair.ops.torchair_fused_moe:TorchairAscendFusedMoE.__init__",
    releases=">=0.10.1,<0.12",
)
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


@wraps("moe_layer.__init__", releases=">=0.18")
def add_them_unless_placed(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    """EPLB's settings have a group of their own, and the router's count a field of its own."""
    from vllm_ascend.ascend_config import get_ascend_config

    eplb = get_ascend_config().eplb_config
    if eplb.dynamic_eplb or eplb.expert_map_path:
        original(layer, *args, **kwargs)
    else:
        add_spare_slots(original, layer, *args, **kwargs)
        layer.moe_config.num_logical_experts = kwargs["num_experts"]
