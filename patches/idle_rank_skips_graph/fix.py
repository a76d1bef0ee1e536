"""Upstream: an idle DP rank runs its step eagerly, also while its peers replay a graph.
Right: the ranks of a collective all replay it, or all launch it eagerly.
Fix: choose the idle step's graph as a busy rank does, by the size that the ranks agreed on.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_WITH_GRAPHS_UNDER_DP = Switch()
_DISPATCHER = Scoped[Any]()  # during an idle step


@after("runner.load_model")
def notice_graphs_under_dp(runner: Any) -> None:
    has_experts = any(hasattr(each, "local_num_experts") for each in runner.get_model().modules())
    if has_experts and runner.use_aclgraph and runner.dp_size > 1:
        _WITH_GRAPHS_UNDER_DP.turn_on()


@wraps("worker.execute_dummy_batch", when=_WITH_GRAPHS_UNDER_DP)
def note_idle_step(original: Function, worker: Any) -> Any:
    with _DISPATCHER.holding(worker.model_runner.aclgraph_dispatcher):
        return original(worker)


@wraps("vllm_ascend.ascend_forward_context:set_ascend_forward_context", when=_WITH_GRAPHS_UNDER_DP)
def choose_the_peers_graph(original: Function, *args: Any, **call: Any) -> Any:
    # A draft model's step names no mode, on busy ranks too.
    if _DISPATCHER.value is not None and "aclgraph_runtime_mode" in call:
        from vllm.forward_context import BatchDescriptor

        batch = BatchDescriptor(num_tokens=call["num_tokens"], uniform_decode=False)
        call["aclgraph_runtime_mode"], call["batch_descriptor"] = _DISPATCHER.value.dispatch(batch)
    return original(*args, **call)
