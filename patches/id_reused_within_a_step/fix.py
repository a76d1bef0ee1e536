"""Upstream: the output of a step that is on its way goes to whichever request has the id by then.
Right: a new request owns nothing of the steps before it.
Fix: when a request arrives, strike its id from those steps.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, before, wraps


@wraps("vllm.v1.engine.core:EngineCore.add_request")
def disown_earlier_steps(original: Function, core: Any, request: Any, *args: Any) -> None:
    # It is None without a pipeline or async scheduling, and in early releases a queue.Queue.
    for _, step in getattr(core.batch_queue, "queue", core.batch_queue) or ():
        step.num_scheduled_tokens.pop(request.request_id, None)
    original(core, request, *args)


@before("vllm.v1.engine.core:EngineCore.add_request", releases=">=0.13")
def finish_earlier_aborts(core: Any) -> None:
    """Each abort also waits in a second queue, for a step's end. There it would hit the new one."""
    core._process_aborts_queue()
