"""Upstream: AscendScheduler lets a request's drafts fill its context.
Right: a step gives one token more than it has drafts, and that needs a place too.
Fix: drop the drafts that leave it none.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, after, before

_WITH_DRAFTS = Switch()


@after("vllm_ascend.core.scheduler:AscendScheduler.__init__")
def notice_drafts(scheduler: Any) -> None:
    if scheduler.vllm_config.speculative_config:
        _WITH_DRAFTS.turn_on()


@before("vllm_ascend.core.scheduler:AscendScheduler.schedule", when=_WITH_DRAFTS)
def leave_room(scheduler: Any) -> None:
    for request in scheduler.running:
        del request.spec_token_ids[scheduler.max_model_len - request.num_tokens - 1 :]
