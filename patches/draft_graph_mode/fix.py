"""Upstream: with drafts, each rank chooses a full graph by its own batch, and trusts its size.
Right: all DP ranks replay one or none does, and a graph for drafts holds whole requests.
Fix: the ranks' sync also tells whose batch is uniform, and sets the mode of that step.
"""

from __future__ import annotations

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State

_DISPATCH = "vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch"
_WITH_DRAFTS_IN_GRAPHS = Switch()
# Both on the runner. They outlast a call, as the drafter syncs once more while tokens are sampled.
_LAUNCH_MODE = State[Any](__name__, "launch_mode")  # once the graphs are captured
_IS_UNIFORM = State[bool](__name__, "is_uniform")


@after("runner.load_model", releases=">=0.12")
def notice_drafts_in_graphs(runner: Any) -> None:
    mode = runner.compilation_config.cudagraph_mode
    has_drafts = runner.speculative_config and runner.speculative_config.method in ("mtp", "ngram")
    if has_drafts and mode.has_full_cudagraphs() and (runner.dp_size > 1 or mode.name == "FULL"):
        _WITH_DRAFTS_IN_GRAPHS.turn_on()


@after("runner.capture_model", releases="==0.12.0", when=_WITH_DRAFTS_IN_GRAPHS)
def note_the_mode(runner: Any) -> None:
    _LAUNCH_MODE.set(runner, runner.compilation_config.cudagraph_mode)


@before("worker.execute_dummy_batch", releases="<0.13", when=_WITH_DRAFTS_IN_GRAPHS)
def note_idle_step(worker: Any) -> None:
    _IS_UNIFORM.set(worker.model_runner, True)


@wraps("runner._prepare_inputs", releases="<0.13", when=_WITH_DRAFTS_IN_GRAPHS)
def note_busy_step(original: Function, runner: Any, scheduled: Any, *args: Any) -> Any:
    widths = set(scheduled.num_scheduled_tokens.values())
    _IS_UNIFORM.set(runner, widths == {runner.uniform_decode_query_len})
    return original(runner, scheduled, *args)


@wraps("runner._sync_metadata_across_dp", releases="==0.12.0", when=_WITH_DRAFTS_IN_GRAPHS)
def agree_on_the_mode(original: Function, runner: Any, num_tokens: int, with_prefill: bool) -> Any:
    mode, is_uniform = _LAUNCH_MODE.get(runner), bool(_IS_UNIFORM.get(runner))
    if mode is None:
        return original(runner, num_tokens, with_prefill)
    if runner.dp_size == 1 or runner._skip_all_reduce_acorss_dp_group():
        agreed, uniform = original(runner, num_tokens, with_prefill), [is_uniform]
    else:
        agreed, uniform = _sync(runner, num_tokens, with_prefill, is_uniform)
    if mode.separate_routine():
        mode = mode if all(uniform) else mode.mixed_mode()
    elif any(uniform) and not _fits(runner, agreed[0]):
        mode = type(mode).NONE
    # The runner pads a batch's requests by the first, and the dispatcher chooses by the second.
    runner.compilation_config.cudagraph_mode = runner.cudagraph_dispatcher.cudagraph_mode = mode
    return agreed


def _sync(runner: Any, *own: int) -> tuple[tuple[int, torch.Tensor, bool], list[bool]]:
    """Upstream's one collective, with one more number per rank."""
    from vllm.distributed import get_dp_group

    table = torch.zeros(len(own), runner.dp_size, dtype=torch.int32, device="cpu")
    table[:, runner.dp_rank] = table.new_tensor(own)
    torch.distributed.all_reduce(table, group=get_dp_group().cpu_group)
    tokens, prefills, uniform = table.tolist()
    return (max(tokens), torch.full_like(table[0], max(tokens)), any(prefills)), uniform


def _fits(runner: Any, tokens: int) -> bool:
    """Whether a graph of whole requests has room for them, and the runner for those requests."""
    if tokens > runner.cudagraph_batch_sizes[-1]:
        return False
    size = runner.vllm_config.pad_for_cudagraph(tokens)
    requests, left_over = divmod(size, runner.uniform_decode_query_len)
    return not left_over and requests <= runner.max_num_reqs


@wraps(_DISPATCH, releases=">=0.13", when=_WITH_DRAFTS_IN_GRAPHS)
def spare_odd_sizes(original: Function, dispatcher: Any, *, num_tokens: int, **batch: Any) -> Any:
    """The ranks agree on the mode by themselves."""
    from vllm.forward_context import BatchDescriptor

    config, width = dispatcher.vllm_config, dispatcher.uniform_decode_query_len
    has_graph = num_tokens <= config.compilation_config.max_cudagraph_capture_size
    if batch["uniform_decode"] and has_graph and config.pad_for_cudagraph(num_tokens) % width:
        return type(config.compilation_config.cudagraph_mode).NONE, BatchDescriptor(num_tokens)
    return original(dispatcher, num_tokens=num_tokens, **batch)


@after("runner.capture_model", releases="<0.12")
def notice_drafts_under_dp(runner: Any) -> None:
    has_full_graphs = runner.compilation_config.cudagraph_mode.has_full_cudagraphs()
    if runner.speculative_config and has_full_graphs and runner.dp_size > 1:
        _WITH_DRAFTS_IN_GRAPHS.turn_on()


@wraps("runner._sync_metadata_across_dp", releases="<0.12", when=_WITH_DRAFTS_IN_GRAPHS)
def call_it_a_prefill(
    original: Function, runner: Any, tokens: int, with_prefill: bool, *rest: Any
) -> Any:
    """Here only the dispatcher decides, and an uneven batch can pass for a prefill."""
    agreed = original(runner, tokens, with_prefill or not _IS_UNIFORM.get(runner), *rest)
    _IS_UNIFORM.set(runner.aclgraph_dispatcher, not agreed[2])
    return agreed


@wraps(_DISPATCH, releases="<0.12", when=_WITH_DRAFTS_IN_GRAPHS)
def choose_as_agreed(original: Function, dispatcher: Any, batch: Any) -> Any:
    return original(dispatcher, batch if _IS_UNIFORM.get(dispatcher) else batch.non_uniform)
