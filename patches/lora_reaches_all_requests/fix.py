"""Upstream: a request without an adapter has index -1, by which torch picks the last adapter.
Right: such a request gets the base model.
Fix: clear its rows before an adapter's second matrix adds them to the output.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_OPERATORS = "vllm.lora.ops.torch_ops.lora_ops"


@wraps(f"{_OPERATORS}:bgmv_expand")
@wraps(f"{_OPERATORS}:bgmv_expand_slice")
def clear_rows(
    original: Function, x: Any, weights: Any, out: Any, indices: Any, *args: Any, **kwargs: Any
) -> Any:
    return original(x.masked_fill(indices[:, None] < 0, 0), weights, out, indices, *args, **kwargs)
