"""Upstream: LoRA on the embedding hands 16-bit rows to a kernel that reads them as float32.
Right: they are float32, as for every other layer.
Fix: convert them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("lora_wrapper.add_lora_embedding")
def widen_rows(original: Function, wrapper: Any, y: Any, x: Any, *args: Any, **kwargs: Any) -> Any:
    return original(wrapper, y, x.float(), *args, **kwargs)
