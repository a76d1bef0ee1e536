"""Upstream: on fewer than 16 ranks a decode takes all-to-all, also in a TorchAir graph.
Right: a graph needs a MoE communication method whose sizes are fixed.
Fix: let those decodes take all-gather, as they do without expert parallelism.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_UNDER_TORCHAIR = Switch()


@before("runner.load_model")
def notice_torchair(runner: Any) -> None:
    from vllm_ascend.ascend_config import get_ascend_config

    if get_ascend_config().torchair_graph_config.enabled:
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
