"""Gives the block a shared expert that adds nothing."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.__init__")
def deepseek(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    if block.shared_experts is None:
        block.shared_experts = lambda _: 0
        block.all_reduce_merge = block.experts.all_reduce_merge


def add_nothing(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    """For vLLM's blocks, which skip a shared output of None."""
    original(block, *args, **kwargs)
    if block.n_shared_experts is None:
        block.n_shared_experts, block.shared_experts = 0, lambda _: None


dots1 = wraps("vllm.model_executor.models.dots1:Dots1MoE.__init__")(add_nothing)
