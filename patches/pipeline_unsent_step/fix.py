"""Upstream: a step without tokens is never sent, and its news of requests that left is lost.
Right: the stages drop a finished request, and a preempted one's blocks.
Fix: send the finished ids with the next step, and empty the block table of a resumed request.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State

_IN_A_PIPELINE = Switch()
_UNSENT = State[set[str]](__name__, "unsent")  # on the scheduler: ids of finished requests


@after("vllm.v1.core.sched.scheduler:Scheduler.__init__")
@before("runner.load_model")
def notice_pipeline(owner: Any) -> None:
    """Async scheduling queues its steps as a pipeline does."""
    config = owner.vllm_config
    is_ahead = getattr(config.scheduler_config, "async_scheduling", False)
    if config.parallel_config.pipeline_parallel_size > 1 or is_ahead:
        _IN_A_PIPELINE.turn_on()


@wraps("vllm.v1.core.sched.scheduler:Scheduler.schedule", when=_IN_A_PIPELINE)
@wraps("vllm_ascend.core.scheduler:AscendScheduler.schedule", when=_IN_A_PIPELINE)
def carry_finished_ids(original: Function, scheduler: Any) -> Any:
    step = original(scheduler)
    if unsent := _UNSENT.get(scheduler):
        step.finished_req_ids |= unsent
    _UNSENT.set(scheduler, None if step.total_num_scheduled_tokens else step.finished_req_ids)
    return step


@wraps("runner._update_states", when=_IN_A_PIPELINE)
def forget_lost_blocks(original: Function, runner: Any, step: Any) -> None:
    batch, known = runner.input_batch, step.scheduled_cached_reqs
    for name, is_resumed in zip(known.req_ids, known.resumed_from_preemption):
        if is_resumed and name in batch.req_id_to_index:
            no_blocks: list[list[int]] = [[] for _ in runner.requests[name].block_ids]
            batch.block_table.add_row(no_blocks, batch.req_id_to_index[name])
    original(runner, step)
