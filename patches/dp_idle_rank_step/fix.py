"""Upstream: DeepSeek's block takes an idle DP rank's step for the profile run.
Right: the idle rank must prefill or decode as the busy ones do, and route their tokens truly.
Fix: tell the layer what the ranks agreed on for this step.
"""

from typing import Any

from vllm_ascend_patches.moe import dp_counts
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_UNDER_DP = Switch()
_PEERS_PREFILL = Scoped[bool]()  # during an idle step


@after("custom_layer.__init__")
def notice_data_parallelism(layer: Any) -> None:
    if layer.dp_size > 1:
        _UNDER_DP.turn_on()
        if not 1 < layer.ep_size < 16:  # in between, every step takes all-to-all
            dp_counts.SHARING.turn_on()


@wraps("runner._dummy_run", when=_UNDER_DP)
def note_idle_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with_prefill = kwargs.get("with_prefill")  # the profile run does not say
    if runner.torchair_graph_enabled and not with_prefill:
        with_prefill = None  # that step has its metadata, and the graph of the busy ranks
    with _PEERS_PREFILL.holding(with_prefill):
        return original(runner, *args, **kwargs)


@wraps("custom_layer.forward", when=_UNDER_DP)
def follow_the_peers(original: Function, layer: Any, *args: Any, **call: Any) -> Any:
    if _PEERS_PREFILL.value is not None:
        call.update(is_prefill=_PEERS_PREFILL.value, enable_force_load_balance=False)
    return original(layer, *args, **call)
