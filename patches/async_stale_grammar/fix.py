"""Upstream: the scheduler makes a grammar's next mask while the token before it is on its way.
Right: a mask follows from all the earlier tokens.
Fix: do not schedule such a request ahead of its token. The others still run ahead.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.core.sched.async_scheduler:AsyncScheduler._update_after_schedule")
def wait_for_the_token(original: Function, scheduler: Any, step: Any) -> None:
    """Without a placeholder, a request has nothing to compute."""
    original(scheduler, step)
    for name in step.structured_output_request_ids:
        scheduler.requests[name].num_output_placeholders = 0


@wraps("vllm.v1.core.sched.async_scheduler:AsyncScheduler._update_request_with_output")
def take_the_token(original: Function, scheduler: Any, request: Any, tokens: list[int]) -> Any:
    if request.use_structured_output:
        request.num_output_placeholders = len(tokens)  # which the original counts down
    return original(scheduler, request, tokens)
