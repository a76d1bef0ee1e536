"""Upstream: drafts made after a chunk of a prompt are checked after that prompt's last chunk.
Right: a draft is for the place at which it was made, and there the prompt goes on.
Fix: hand the scheduler no drafts for a request whose prompt is unfinished.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_MTP = Switch()


@before("vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model")
def notice_mtp(drafter: Any) -> None:
    _WITH_MTP.turn_on()


@wraps("worker.take_draft_token_ids", when=_WITH_MTP)
def drop_early_drafts(original: Function, worker: Any) -> Any:
    drafts, runner = original(worker), worker.model_runner
    if drafts is not None:
        for row in runner.discard_request_indices.np[: runner.num_discarded_requests]:
            drafts.draft_token_ids[row] = []
    return drafts
