"""Upstream: AscendScheduler knows nothing of grammars.
Right: a request waits until its grammar is compiled, and each of its steps has a token mask.
Fix: keep such requests out of the queue while they compile, and add the masks to each step.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.core.scheduler:AscendScheduler.schedule")
def schedule_with_grammars(original: Function, scheduler: Any) -> Any:
    grammars = scheduler.structured_output_manager
    # The first grammar brings the backend. With chunked prefill, vLLM's own scheduler runs.
    if grammars.backend is None or scheduler.scheduler_config.chunked_prefill_enabled:
        return original(scheduler)
    compiling = [request for request in scheduler.waiting if not _become_ready(request)]
    for request in compiling:
        scheduler.waiting.remove(request)
    step = original(scheduler)
    scheduler.waiting.extendleft(reversed(compiling))

    requests = scheduler.requests
    masked = [name for name in step.num_scheduled_tokens if requests[name].use_structured_output]
    step.structured_output_request_ids = {name: place for place, name in enumerate(masked)}
    step.grammar_bitmask = grammars.grammar_bitmask(
        requests, step.structured_output_request_ids, step.scheduled_spec_decode_tokens
    )
    return step


def _become_ready(request: Any) -> bool:
    statuses = type(request.status)
    if request.status == statuses.WAITING_FOR_FSM and request.structured_output_request.grammar:
        request.status = statuses.WAITING
    return bool(request.status != statuses.WAITING_FOR_FSM)
