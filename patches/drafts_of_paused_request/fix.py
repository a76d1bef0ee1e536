"""Upstream: the runner neither stores nor counts the drafts of a request that returns to the batch.
Right: a step checks the drafts that were scheduled, and the next takes back the rejected ones.
Fix: store and count them once each request has its row.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config:
        _WITH_DRAFTS.turn_on()


@wraps("runner._update_states", when=_WITH_DRAFTS)
def store_and_count_drafts(original: Function, runner: Any, step: Any) -> None:
    original(runner, step)
    batch = runner.input_batch
    for name, drafts in step.scheduled_spec_decode_tokens.items():
        row = batch.req_id_to_index[name]
        start = batch.num_tokens_no_spec[row]
        # -1 stands for a draft of the last step. If that had none, any token will do.
        batch.token_ids_cpu[row, start : start + len(drafts)] = [max(each, 0) for each in drafts]
        batch.num_tokens[row] = start + len(drafts)
        if runner.use_async_scheduling:
            runner.requests[name].prev_num_draft_len = len(drafts)
