"""Such a step only updates each stage's own state."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_WORKER = "vllm_ascend.worker.worker_v1:NPUWorker"


@wraps(f"{_WORKER}.load_model")
def wake_in_a_pipeline(original: Function, worker: Any) -> None:
    if worker.parallel_config.pipeline_parallel_size > 1:
        wake("pipeline-empty-step")
    original(worker)


@wraps(f"{_WORKER}.execute_model", dormant=True)
def exchange_nothing(original: Function, worker: Any, scheduler_output: Any) -> Any:
    if scheduler_output.total_num_scheduled_tokens:
        return original(worker, scheduler_output)
    return worker.model_runner.execute_model(scheduler_output, None)
