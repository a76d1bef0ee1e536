"""Upstream: in fp16, DeepSeek's MoE block gives routed x factor + shared.
Right: the fp16 residual stream is divided by the factor, so it needs routed + shared / factor.
Fix: set the block's factor to 1, and divide the shared expert's output.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import after

_TORCHAIRS = "vllm_ascend.torchair.models.torchair_deepseek_v2:TorchairDeepseekV2MoE"


@after("vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.__init__", releases="<0.11")
@after(f"{_TORCHAIRS}.__init__", releases=">=0.10.1")
def scale_down(block: Any) -> None:
    factor = block.routed_scaling_factor
    if factor != 1 and torch.get_default_dtype() == torch.float16:
        block.routed_scaling_factor = 1.0
        if block.shared_experts is not None:
            block.shared_experts.register_forward_hook(lambda _, __, shared: shared / factor)
