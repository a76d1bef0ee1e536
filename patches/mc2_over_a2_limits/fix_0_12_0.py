"""The module of the forward context holds the capacity."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import capacity_on_a2


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def lower_capacity(original: Function, runner: Any) -> None:
    from vllm_ascend import ascend_forward_context as context
    from vllm_ascend.utils import get_ascend_device_type

    original(runner)
    if get_ascend_device_type().name == "_910B":
        context._mc2_tokens_capacity = min(context._mc2_tokens_capacity, capacity_on_a2(runner))
