"""Upstream: the worker expects every step to hand tensors from stage to stage.
Right: a step without tokens only frees finished requests, and has no tensors.
Fix: give such a step straight to the runner.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_IN_A_PIPELINE = Switch()


@before("runner.load_model")
def notice_pipeline(runner: Any) -> None:
    if runner.parallel_config.pipeline_parallel_size > 1:
        _IN_A_PIPELINE.turn_on()


@wraps("worker.execute_model", when=_IN_A_PIPELINE)
def send_nothing(original: Function, worker: Any, scheduler_output: Any) -> Any:
    if scheduler_output.total_num_scheduled_tokens:
        return original(worker, scheduler_output)
    return worker.model_runner.execute_model(scheduler_output, None)
