"""The runner holds the capacity."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import capacity_on_a2


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def lower_capacity(original: Function, runner: Any) -> None:
    from vllm_ascend.utils import get_ascend_soc_version

    original(runner)
    if get_ascend_soc_version().name == "A2":
        runner.mc2_tokens_capacity = min(runner.mc2_tokens_capacity, capacity_on_a2(runner))
