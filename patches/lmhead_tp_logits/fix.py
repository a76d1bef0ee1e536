"""Upstream: with a head that is cut over DP ranks, the exchange of logits is missing or misfits.
Right: exactly the heads that are cut so exchange, with as many rows and calls on every rank.
Fix: choose by the head's weight, pad alike, and let all ranks join in a prompt's logits.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps
from vllm_ascend_patches.runtime.state import Scoped, State

_VLLMS = "vllm.model_executor.layers.logits_processor:LogitsProcessor"
_ASCENDS = "vllm_ascend.ops.vocab_parallel_embedding:AscendLogitsProcessor"

_WITH_CUT_HEAD = Switch()
_SCORER = Scoped[Function]()  # it takes a call's states, and a function that scores any states
_MOST_ROWS = Scoped[int]()  # during a step, before 0.12
_ASKING_ROWS = State[int](__name__, "asking_rows")  # on the runner: the step's, if a prompt asks
_ANY_PREFILLS = State[bool](__name__, "any_prefills")  # on the runner
_STEP_LOGITS = State[Tensor](__name__, "step_logits")  # on the runner: those of all these rows


@before("runner.load_model")
def notice_cut_head(runner: Any) -> None:
    from vllm_ascend.utils import lmhead_tp_enable

    if lmhead_tp_enable():
        _WITH_CUT_HEAD.turn_on()


@replaces(f"{_VLLMS}._get_logits", releases="<0.10.2", when=_WITH_CUT_HEAD)  # it takes no other
@replaces(f"{_ASCENDS}._get_logits", releases=">=0.10.2", when=_WITH_CUT_HEAD)
def score(processor: Any, states: Tensor, head: Any, bias: Any = None) -> Any:
    from vllm_ascend.ops.vocab_parallel_embedding import AscendLogitsProcessor

    def exchange(rows: Tensor) -> Any:
        padded = _padded(rows, _MOST_ROWS.value or 0)
        logits = AscendLogitsProcessor._get_logits_lmheadtp(processor, padded, head, bias)
        return logits[: len(rows)]

    owner = head.weight.weight_loader.__self__  # the embedding, if the head is tied to it
    if owner.comm_group is not _group():
        return AscendLogitsProcessor._get_logits_normal(processor, states, head, bias)
    return _SCORER.value(states, exchange) if _SCORER.value else exchange(states)


@wraps("runner.execute_model", releases="<0.12", when=_WITH_CUT_HEAD)
@wraps("runner._dummy_run", releases="==0.11.0", when=_WITH_CUT_HEAD)
def run_busy_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with _MOST_ROWS.holding(_most_rows(runner)):
        return original(runner, *args, **kwargs)


@wraps("runner._dummy_run", releases="<0.11", when=_WITH_CUT_HEAD)
def run_idle_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    """Its second call stands in for the drafter, whose head is whole on each rank here."""

    def only_once(states: Tensor, exchange: Function) -> Any:
        _SCORER.value = lambda *_: None
        return exchange(states)

    with _MOST_ROWS.holding(_most_rows(runner)), _SCORER.holding(only_once):
        return original(runner, *args, **kwargs)


@wraps("runner._prepare_inputs", releases="<0.18", when=_WITH_CUT_HEAD)
def prepare(original: Function, runner: Any, scheduled: Any, *args: Any) -> Any:
    holder = runner if hasattr(runner, "num_prompt_logprobs") else runner.input_batch
    asks = not holder.num_prompt_logprobs.keys().isdisjoint(scheduled.num_scheduled_tokens)
    _ASKING_ROWS.set(runner, asks * scheduled.total_num_scheduled_tokens)
    inputs = original(runner, scheduled, *args)
    rows, drafts = inputs[6:8]
    if drafts is not None and len(rows) < len(drafts.logits_indices):  # cut, beside a prefill
        return *inputs[:6], drafts.logits_indices, *inputs[7:]
    return inputs


@wraps("runner._sync_metadata_across_dp", releases="==0.13.0", when=_WITH_CUT_HEAD)
def announce_and_note(
    original: Function,
    runner: Any,
    tokens: int,
    with_prefill: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    agreed = announce(partial(original, **kwargs), runner, tokens, with_prefill, *args)
    _ANY_PREFILLS.set(runner, agreed[2] and not runner._skip_all_reduce_across_dp_group())
    return agreed


@wraps("runner._generate_process_reqs_hidden_states", releases="==0.13.0", when=_WITH_CUT_HEAD)
@wraps("runner._generate_dummy_run_hidden_states", releases="==0.13.0", when=_WITH_CUT_HEAD)
def score_as_noted(original: Function, runner: Any, *args: Any) -> Any:
    """The forward context no longer tells of prefills."""
    from vllm.forward_context import get_forward_context

    get_forward_context().with_prefill = _ANY_PREFILLS.get(runner)
    return score_prompts_together(original, runner, *args)


@wraps("runner._prepare_inputs", releases=">=0.18", when=_WITH_CUT_HEAD)
def note_asking_rows(original: Function, runner: Any, scheduled: Any, *args: Any) -> Any:
    asks = not runner.num_prompt_logprobs.keys().isdisjoint(scheduled.num_scheduled_tokens)
    _ASKING_ROWS.set(runner, asks * scheduled.total_num_scheduled_tokens)
    return original(runner, scheduled, *args)


@wraps("runner._model_forward", releases=">=0.18", when=_WITH_CUT_HEAD)
def score_in_any_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    """The ranks' sync no longer tells of prefills. A decode node that skips it skips ours too."""
    from vllm.distributed import get_pp_group
    from vllm.forward_context import get_forward_context
    from vllm_ascend.utils import should_skip_allreduce_across_dp_group as skips_sync

    is_alone = runner.is_kv_consumer and skips_sync(runner.vllm_config)
    get_forward_context().with_prefill = get_pp_group().is_last_rank and not is_alone
    return score_prompts_together(partial(original, **kwargs), runner, *args)


@wraps("runner._sync_metadata_across_dp", releases="<0.13", when=_WITH_CUT_HEAD)
def announce(original: Function, runner: Any, tokens: int, with_prefill: bool, *args: Any) -> Any:
    """A prompt's chunk of one token would pass for a decode."""
    return original(runner, tokens, with_prefill or bool(_ASKING_ROWS.get(runner)), *args)


@wraps("runner._generate_process_reqs_hidden_states", releases="<0.13", when=_WITH_CUT_HEAD)
@wraps("runner._generate_dummy_run_hidden_states", releases="<0.13", when=_WITH_CUT_HEAD)
def score_prompts_together(original: Function, runner: Any, *args: Any) -> Any:
    """Busy and idle ranks all pass here. Only a step with a prefill asks, and on the host."""
    from vllm.forward_context import get_forward_context

    states, most = original(runner, *args), torch.tensor(_ASKING_ROWS.get(runner) or 0)
    _ASKING_ROWS.set(runner, 0)
    _STEP_LOGITS.set(runner, None)
    skips_sync = getattr(runner, "_skip_all_reduce_acorss_dp_group", lambda: False)
    if not get_forward_context().with_prefill or skips_sync():  # then no rank knows of another's
        return states
    torch.distributed.all_reduce(most, torch.distributed.ReduceOp.MAX, _group().cpu_group)
    if rows := int(most):
        model, whole = runner.get_model(), _padded(states[:rows], rows)
        no_sampling = [None] * (model.compute_logits.__code__.co_argcount - 2)  # before vLLM 0.11
        with _SCORER.holding(lambda each, exchange: _STEP_LOGITS.set(runner, exchange(each))):
            model.compute_logits(whole, *no_sampling)
    return states


@wraps("runner._get_prompt_logprobs_dict", when=_WITH_CUT_HEAD)
def read_prompts_logits(original: Function, runner: Any, states: Tensor, *args: Any) -> Any:
    logits = _STEP_LOGITS.get(runner)

    def look_up(prompt: Tensor, exchange: Function) -> Tensor:
        assert logits is not None
        first = (prompt.storage_offset() - states.storage_offset()) // states.stride(0)
        return logits[first : first + len(prompt)]

    with _SCORER.holding(None if logits is None else look_up):
        return original(runner, states, *args)


def _group() -> Any:
    from vllm_ascend.distributed.parallel_state import get_lmhead_tp_group

    return get_lmhead_tp_group()


def _most_rows(runner: Any) -> int:
    speculation = runner.speculative_config
    rows = runner.max_num_reqs * (1 + (speculation.num_speculative_tokens if speculation else 0))
    graphs = runner.aclgraph_batch_sizes if runner.use_aclgraph else ()
    return int(min((size for size in graphs if size >= rows), default=rows))


def _padded(rows: Tensor, count: int) -> Tensor:
    spare = count - len(rows)
    return torch.nn.functional.pad(rows, (0, 0, 0, spare)) if spare > 0 else rows
