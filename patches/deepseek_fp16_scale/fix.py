"""The block must give (routed x factor + shared) / factor, and never the large product."""

from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.__init__")
def scale_down(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    factor = block.routed_scaling_factor
    if factor != 1 and torch.get_default_dtype() == torch.float16:
        block.routed_scaling_factor = 1.0
        if block.shared_experts is not None:
            block.shared_experts.register_forward_hook(lambda _, __, shared: shared / factor)
