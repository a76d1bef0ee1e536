"""Upstream: LoRA on the output layer sizes its buffer by the hidden size, which the kernel refuses.
Right: the buffer has a column for each of the adapter's ranks.
Fix: pass such a buffer in.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("lora_wrapper.add_lora_logits")
def bring_buffer(
    original: Function, wrapper: Any, y: Any, x: Any, lora_a: Any, lora_b: Any, scale: float
) -> Any:
    import torch

    buffer = x.new_zeros(x.numel() // x.shape[-1], lora_b.shape[-1], dtype=torch.float32)
    return original(wrapper, y, x, lora_a, lora_b, scale, buffer=buffer)
