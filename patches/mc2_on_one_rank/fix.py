"""On one rank the flag means nothing to vLLM's layers, so the runner should not see it either."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def drop_the_flag(original: Function, runner: Any) -> None:
    from vllm.distributed import get_ep_group

    if get_ep_group().world_size == 1:
        runner.parallel_config.enable_expert_parallel = False
    original(runner)
