"""Upstream: Dots1's block gives (routed + shared) x factor.
Right: routed x factor + shared.
Fix: divide the shared expert's output by the factor.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm.model_executor.models.dots1:Dots1MoE.__init__", releases="<0.13")
def scale_down(block: Any) -> None:
    factor = block.routed_scaling_factor
    if factor != 1 and block.shared_experts is not None:
        block.shared_experts.register_forward_hook(lambda _, __, shared: shared / factor)


@after("vllm.model_executor.models.dots1:Dots1MoE.__init__", releases=">=0.13")
def scale_the_last_projection(block: Any) -> None:
    """The layer calls the shared expert's parts one by one."""
    factor = block.routed_scaling_factor
    if factor != 1 and block.shared_experts is not None:
        last = block.shared_experts.down_proj
        last.register_forward_hook(lambda _, __, output: (output[0] / factor, output[1]))
