"""Divides the shared output by what the block will multiply it by."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.model_executor.models.dots1:Dots1MoE.__init__")
def scale_down(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    factor = block.routed_scaling_factor
    if factor != 1 and block.shared_experts is not None:
        block.shared_experts.register_forward_hook(lambda _, __, shared: shared / factor)
