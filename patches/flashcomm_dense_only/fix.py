"""Upstream: this release's FlashComm cuts long steps over the TP ranks, which no MoE layer knows.
Right: the operator learns at once that it serves only dense models here.
Fix: refuse such a launch at its first MoE layer, before any weight loads.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("moe_layer.__init__")
@before("custom_layer.__init__")
def refuse_early(layer: Any) -> None:
    from vllm.config import get_current_vllm_config
    from vllm_ascend import envs

    if not (envs.VLLM_ASCEND_ENABLE_FLASHCOMM and envs.VLLM_ASCEND_ENABLE_DENSE_OPTIMIZE):
        return
    config = get_current_vllm_config()
    has_long_steps = config.scheduler_config.max_num_batched_tokens > 1000
    if has_long_steps and config.parallel_config.tensor_parallel_size > 1:
        raise UnsupportedLaunchError(
            "On this release VLLM_ASCEND_ENABLE_FLASHCOMM serves only dense models: with experts, "
            "each step of over 1000 tokens would go wrong. Unset it, or use vllm-ascend 0.12.0rc1."
        )
