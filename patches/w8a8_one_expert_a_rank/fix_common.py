"""The rows keep their order, so their scales can stay as they came."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake


def wake_for_one_expert(original: Function, dispatcher: Any, **kwargs: Any) -> None:
    original(dispatcher, **kwargs)
    if dispatcher.num_local_experts == 1:
        wake("w8a8-one-expert-a-rank")


def keep_scales(original: Function, dispatcher: Any, rows: Any, scales: Any = None) -> Any:
    rows, sorted_scales = original(dispatcher, rows, scales)
    return rows, scales if dispatcher.num_local_experts == 1 else sorted_scales
