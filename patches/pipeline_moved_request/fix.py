"""A request has at least as many tokens as it has without its speculative ones."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def wake_in_a_pipeline(original: Function, runner: Any) -> None:
    if runner.parallel_config.pipeline_parallel_size > 1:
        wake("pipeline-moved-request")
    original(runner)


@wraps("vllm_ascend.worker.npu_input_batch:InputBatch.condense", dormant=True)
def count_new_tokens(original: Function, batch: Any, *args: Any, **kwargs: Any) -> None:
    batch.num_tokens[:] = batch.num_tokens.clip(min=batch.num_tokens_no_spec)  # on the host
    original(batch, *args, **kwargs)
