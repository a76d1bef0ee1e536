"""Upstream: the engine reads a step's output before it schedules the next, if the output is there.
Right: with drafts, the worker counts on the scheduler being one step ahead of the outputs.
Fix: never say that the output is there. The executor for several devices does not either.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.executor.uniproc_executor:UniProcExecutor.sample_tokens")
def stay_one_step_ahead(original: Function, executor: Any, *args: Any, **kwargs: Any) -> Any:
    output = original(executor, *args, **kwargs)
    if executor.speculative_config and executor.scheduler_config.async_scheduling:
        output.done = lambda: False  # result() still returns as soon as it can
    return output
