"""Upstream: the scheduler drops the token of a request that it preempted while the step ran.
Right: the last stage has recorded that token, so the scheduler must take it too.
Fix: let such requests take part in the update. They stay preempted, unless the token ends them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_IN_A_PIPELINE = Switch()


@after("vllm.v1.core.sched.scheduler:Scheduler.__init__")
def notice_pipeline(scheduler: Any) -> None:
    if scheduler.use_pp:
        _IN_A_PIPELINE.turn_on()


@wraps("vllm.v1.core.sched.scheduler:Scheduler.update_from_output", when=_IN_A_PIPELINE)
def update_preempted_too(original: Function, scheduler: Any, step: Any, output: Any) -> Any:
    preempted = [each for each in scheduler.waiting if each.request_id in step.num_scheduled_tokens]
    if not preempted:
        return original(scheduler, step, output)
    scheduler.running += preempted  # the update goes through this list
    result = original(scheduler, step, output)
    scheduler.running = [each for each in scheduler.running if each not in preempted]
    scheduler.waiting.remove_requests([each for each in preempted if each.is_finished()])
    return result
