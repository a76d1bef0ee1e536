"""Upstream: a request that comes back into the batch loses its drafts, or another row gets them.
Right: a step checks the drafts that the scheduler gave it, behind each request's own tokens.
Fix: store the drafts once the batch has its rows.
"""

import dataclasses
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config:
        _WITH_DRAFTS.turn_on()


@wraps("runner._update_states", when=_WITH_DRAFTS)
def store_drafts(original: Function, runner: Any, step: Any) -> None:
    original(runner, dataclasses.replace(step, scheduled_spec_decode_tokens={}))
    batch = runner.input_batch
    for request, drafts in step.scheduled_spec_decode_tokens.items():
        row = batch.req_id_to_index[request]
        end = batch.num_computed_tokens_cpu[row] + step.num_scheduled_tokens[request]
        batch.token_ids_cpu[row, end - len(drafts) : end] = drafts
        batch.num_tokens[row] = end
