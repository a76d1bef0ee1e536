"""Upstream: the ngram drafter writes a step's tokens a second time, behind the first.
Right: at the end of the context there is no room for that, and hardly any for a draft.
Fix: draft nothing for such a request.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_DRAFTER = "vllm_ascend.spec_decode.ngram_proposer:NgramProposer"


@wraps("runner._generate_ngram_token_ids", releases="<0.10.2")
def draft_in_the_runner(original: Function, runner: Any, sampled: list[list[int]]) -> Any:
    return original(runner, _with_room(runner.input_batch, sampled))


@wraps(f"{_DRAFTER}.generate_token_ids", releases=">=0.10.2")
def draft_in_the_drafter(
    original: Function, drafter: Any, sampled: list[list[int]], *args: Any, **kwargs: Any
) -> Any:
    return original(drafter, _with_room(drafter.runner.input_batch, sampled), *args, **kwargs)


def _with_room(batch: Any, sampled: list[list[int]]) -> list[list[int]]:
    """The drafter skips a request without new tokens."""
    return [
        tokens if length + len(tokens) <= batch.max_model_len else []
        for tokens, length in zip(sampled, batch.num_tokens_no_spec)
    ]
