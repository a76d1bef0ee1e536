"""Upstream: the drafts of a request that returns to the batch are left out, or go to another's row.
Right: a step checks the drafts that were scheduled, for which its grammar masks were made.
Fix: write them once each request has its row.
"""

from dataclasses import replace
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config:
        _WITH_DRAFTS.turn_on()


@wraps("runner._update_states", releases="<0.12", when=_WITH_DRAFTS)
def store_drafts_last(original: Function, runner: Any, step: Any) -> None:
    original(runner, replace(step, scheduled_spec_decode_tokens={}))
    _store(runner.input_batch, step.scheduled_spec_decode_tokens)


@wraps("runner._update_states", releases=">=0.12", when=_WITH_DRAFTS)
def store_and_count_drafts(original: Function, runner: Any, step: Any) -> None:
    original(runner, step)
    _store(runner.input_batch, step.scheduled_spec_decode_tokens)
    if runner.use_async_scheduling:  # the next step takes back those that were rejected
        for name, drafts in step.scheduled_spec_decode_tokens.items():
            runner.requests[name].prev_num_draft_len = len(drafts)


def _store(batch: Any, drafts_by_request: dict[str, list[int]]) -> None:
    """Async scheduling sends -1 for the last step's drafts. Where it had none, any token will do."""
    for name, drafts in drafts_by_request.items():
        row = batch.req_id_to_index[name]
        start = batch.num_tokens_no_spec[row]
        batch.token_ids_cpu[row, start : start + len(drafts)] = [max(each, 0) for each in drafts]
        batch.num_tokens[row] = start + len(drafts)
