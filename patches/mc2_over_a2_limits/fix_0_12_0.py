"""The module of the forward context holds the capacity."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

from .fix_common import capacity_on_a2

_RUNNER = "vllm_ascend.worker.model_runner_v1:NPUModelRunner"


@wraps(f"{_RUNNER}.load_model")
def lower_capacity(original: Function, runner: Any) -> None:
    from vllm_ascend import ascend_forward_context as context
    from vllm_ascend.utils import get_ascend_device_type

    original(runner)
    if get_ascend_device_type().name == "_910B":
        context._mc2_tokens_capacity = min(context._mc2_tokens_capacity, capacity_on_a2(runner))
        if not context._mc2_tokens_capacity:
            wake("mc2-over-a2-limits")


@wraps(f"{_RUNNER}._select_moe_comm_method", dormant=True)
def fit_no_empty_step(original: Function, runner: Any, num_tokens: int) -> Any:
    """The profile run tries MC2 at its capacity, if that fits, and cannot run on no tokens."""
    return original(runner, max(num_tokens, 1))
