"""Upstream: the ngram drafter writes a step's tokens a second time, behind the first.
Right: the context may have no room for that. Before 0.11 it also looks up the doubled text.
Fix: there, draft from the text as it is stored. Later, draft nothing for a request without room.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps

_DRAFTER = "vllm_ascend.spec_decode.ngram_proposer:NgramProposer"


@replaces("runner._generate_ngram_token_ids", releases="<0.10.2")
def draft_in_the_runner(runner: Any, sampled: list[list[int]]) -> list[list[int]]:
    return _drafts(runner.drafter, runner.input_batch, sampled)


@replaces(f"{_DRAFTER}.generate_token_ids", releases="==0.10.2")
def draft_in_the_drafter(drafter: Any, sampled: list[list[int]], *_: Any) -> list[list[int]]:
    return _drafts(drafter, drafter.runner.input_batch, sampled)


@wraps(f"{_DRAFTER}.generate_token_ids", releases=">=0.11,<0.18")
@wraps("vllm_ascend.spec_decode.ngram_proposer:AscendNgramProposer.propose", releases=">=0.18")
def skip_full_requests(
    original: Function, drafter: Any, sampled: list[list[int]], *args: Any, **kwargs: Any
) -> Any:
    return original(drafter, _with_room(drafter.runner.input_batch, sampled), *args, **kwargs)


def _drafts(drafter: Any, batch: Any, sampled: list[list[int]]) -> list[list[int]]:
    drafts = []
    for row, (request, tokens) in enumerate(zip(batch.req_ids, sampled)):
        found = None
        if tokens and request not in batch.spec_decode_unsupported_reqs:
            found = drafter.propose(batch.token_ids_cpu[row, : batch.num_tokens_no_spec[row]])
        drafts.append([] if found is None else found.tolist())
    return drafts


def _with_room(batch: Any, sampled: list[list[int]]) -> list[list[int]]:
    """The drafter skips a request without new tokens."""
    return [
        tokens if length + len(tokens) <= batch.max_model_len else []
        for tokens, length in zip(sampled, batch.num_tokens_no_spec)
    ]
