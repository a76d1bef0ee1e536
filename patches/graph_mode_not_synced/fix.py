"""Upstream: a DP rank that decodes or idles replays its full graph while another prefills eagerly.
Right: the ranks of a collective all replay it, or all launch it eagerly.
Fix: where the ranks' sync shows a prefill, all take the mode of mixed batches for that step.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_WITH_FULL_GRAPHS_UNDER_DP = Switch()
_DISPATCHER = "vllm.v1.cudagraph_dispatcher:CudagraphDispatcher"
_STEP = Scoped[list[bool]]()  # for each sync of this step, whether any rank prefills
_LAUNCH_MODE = Scoped[Any]()  # during a step, but not while graphs are captured


@after("runner.load_model", releases=">=0.12")
def notice_full_graphs_under_dp(runner: Any) -> None:
    from vllm_ascend.utils import is_moe_model

    has_full_graphs = runner.compilation_config.cudagraph_mode.has_full_cudagraphs()
    # With drafts, a step without a prefill may still be uneven. A decode node may skip the sync.
    sync_tells = not (runner.speculative_config or runner._skip_all_reduce_acorss_dp_group())
    if has_full_graphs and sync_tells and runner.dp_size > 1 and is_moe_model(runner.vllm_config):
        _WITH_FULL_GRAPHS_UNDER_DP.turn_on()


@wraps("worker.execute_model", releases=">=0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
@wraps("worker.execute_dummy_batch", releases=">=0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def restore_the_mode_afterwards(original: Function, worker: Any, *args: Any, **kwargs: Any) -> Any:
    mode = worker.model_runner.compilation_config.cudagraph_mode
    try:
        with _LAUNCH_MODE.holding(mode):
            return original(worker, *args, **kwargs)
    finally:
        _set_mode(worker.model_runner, mode)


@wraps("runner._sync_metadata_across_dp", releases=">=0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def agree_on_the_mode(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    tokens, tokens_by_rank, any_rank_prefills = original(runner, *args, **kwargs)
    mode = _LAUNCH_MODE.value
    if any_rank_prefills and mode is not None:
        if mode.separate_routine():
            _set_mode(runner, mode.mixed_mode())
        elif tokens > runner.max_num_reqs:  # a decoding rank could not pad its requests that far
            _set_mode(runner, type(mode).NONE)
    return tokens, tokens_by_rank, any_rank_prefills


def _set_mode(runner: Any, mode: Any) -> None:
    """The runner pads a batch's requests by the first, and the dispatcher chooses by the second."""
    runner.compilation_config.cudagraph_mode = runner.cudagraph_dispatcher.cudagraph_mode = mode


@after("runner.load_model", releases="<0.12")
def notice_where_all_ranks_sync(runner: Any) -> None:
    has_full_graphs = runner.compilation_config.cudagraph_mode.has_full_cudagraphs()
    if has_full_graphs and runner.dp_size > 1 and not runner.speculative_config:
        _WITH_FULL_GRAPHS_UNDER_DP.turn_on()


@wraps("worker.execute_model", releases="<0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
@wraps("worker.execute_dummy_batch", releases="<0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def note_the_step(original: Function, worker: Any, *args: Any, **kwargs: Any) -> Any:
    """Here only the dispatcher's keys decide, and the builder pads a decode for any mode."""
    with _STEP.holding([]):
        return original(worker, *args, **kwargs)


@wraps("runner._sync_metadata_across_dp", releases="<0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def note_prefills(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    synced = original(runner, *args, **kwargs)
    if _STEP.value is not None:
        _STEP.value.append(synced[2])
    return synced


@wraps(f"{_DISPATCHER}.dispatch", releases="<0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def choose_as_for_a_mixed_batch(original: Function, dispatcher: Any, batch: Any, *args: Any) -> Any:
    return original(dispatcher, batch.non_uniform if any(_STEP.value or ()) else batch, *args)
