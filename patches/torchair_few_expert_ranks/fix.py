"""Upstream: on fewer than 16 ranks a decode takes all-to-all, also in a TorchAir graph.
Right: a graph needs a MoE communication method whose sizes are fixed.
Fix: let those decodes take all-gather, as they do without expert parallelism.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_TORCHAIRS = "vllm_ascend.torchair.ops.torchair_fused_moe"
_OF_EPLB = ("expert_map_path", "expert_map_record_path", "dynamic_eplb")

_UNDER_TORCHAIR = Switch()


@before("runner.load_model")
def notice_torchair(runner: Any) -> None:
    from vllm_ascend.ascend_config import get_ascend_config

    config = get_ascend_config()
    has_replicas = any(getattr(config, name, None) for name in _OF_EPLB)  # each would count
    if config.torchair_graph_config.enabled and not has_replicas:
        _UNDER_TORCHAIR.turn_on()


@wraps("vllm_ascend.utils:get_fused_moe_state", releases="<0.10", when=_UNDER_TORCHAIR)
@wraps(
    "vllm_ascend.ascend_forward_context:_get_fused_moe_state",
    releases=">=0.10",
    when=_UNDER_TORCHAIR,
)
def gather_in_the_graph(original: Function, ep_size: int, with_prefill: bool, is_v3: bool) -> Any:
    method = original(ep_size, with_prefill, is_v3)
    return (
        type(method).AllGather if method.name.startswith("All2All") and not with_prefill else method
    )


@wraps("vllm_ascend.ops.fused_moe:fused_experts", releases="<0.10.1", when=_UNDER_TORCHAIR)
@wraps(f"{_TORCHAIRS}:torchair_fused_experts", releases=">=0.10.1", when=_UNDER_TORCHAIR)
def number_the_experts_locally(original: Function, **call: Any) -> Any:
    """Given a map, the float experts sort by an operator that TorchAir cannot convert."""
    if call["expert_map"] is not None:
        ids = call["expert_map"][call["topk_ids"]]
        call["topk_weights"] = call["topk_weights"].masked_fill(ids < 0, 0)
        call["topk_ids"], call["expert_map"] = ids.clamp(min=0).int(), None
    return original(**call)
