"""Upstream: `thinking_token_budget` is accepted and ignored.
Right: once the reasoning has that many tokens, the tokens that end it follow.
Fix: make the next of those tokens certain before sampling, behind each draft too.
"""

from __future__ import annotations

from typing import Any

from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_CERTAIN = 30_000  # a logit that fits into fp16
_WITH_REASONING = Switch()


@before("runner.load_model")
def notice_reasoning(runner: Any) -> None:
    if runner.vllm_config.reasoning_config is not None:
        _WITH_REASONING.turn_on()


@wraps("runner._update_states", when=_WITH_REASONING)
def keep_the_answers_known(original: Function, runner: Any, step: Any) -> Any:
    """Under async scheduling, vLLM copies the sampled tokens to the host only if this is set."""
    requests = [*runner.requests.values(), *step.scheduled_new_reqs]
    is_needed = runner.model_config.logits_processors or any(map(_has_budget, requests))
    runner.input_batch.logitsprocs_need_output_token_ids = bool(is_needed)
    return original(runner, step)


@wraps("runner._sample", when=_WITH_REASONING)
def end_long_reasoning(original: Function, runner: Any, logits: Tensor, step: Any) -> Any:
    batch = runner.input_batch
    requests = [runner.requests[name] for name in batch.req_ids]
    if not any(map(_has_budget, requests)):
        return original(runner, logits, step)
    batch.update_async_output_token_ids()
    drafts = step.draft_token_ids.tolist() if step else []
    row = 0  # a request has one row of logits, and one more for each draft
    for request, count in zip(requests, step.num_draft_tokens if step else [0] * len(requests)):
        own, drafts = drafts[:count], drafts[count:]
        for place in range(count + 1) if _has_budget(request) else ():
            tokens = [*(request.prompt_token_ids or ()), *request.output_token_ids, *own[:place]]
            budget = request.sampling_params.thinking_token_budget
            token = _due_token(tokens, budget, runner.vllm_config.reasoning_config)
            if token is not None:
                logits[row + place, token] = _CERTAIN
        row += count + 1
    return original(runner, logits, step)


def _has_budget(request: Any) -> bool:
    asked = request.sampling_params
    return asked is not None and asked.thinking_token_budget is not None


def _due_token(tokens: list[int], budget: int, marks: Any) -> int | None:
    start, end = marks.reasoning_start_token_ids, marks.reasoning_end_token_ids
    began = _behind_the_last(start, tokens)
    if began is None or _behind_the_last(end, tokens[began:]) or len(tokens) - began < budget:
        return None
    beyond = tokens[began + budget :]
    given = next(n for n in reversed(range(len(end))) if n == 0 or beyond[-n:] == end[:n])
    return int(end[given])


def _behind_the_last(mark: list[int], tokens: list[int]) -> int | None:
    for behind in range(len(tokens), len(mark) - 1, -1):
        if tokens[behind - 1] == mark[-1] and tokens[behind - len(mark) : behind] == mark:
            return behind
    return None
