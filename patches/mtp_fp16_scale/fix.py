"""Upstream: in fp16, DeepSeek's MTP layer adds scaled-down outputs to a residual at full scale.
Right: the whole fp16 residual stream is divided by the routed scaling factor. Only layer 0 does it.
Fix: divide the projection that starts the MTP layer's stream. Norms follow wherever it is read.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import after

_ASCENDS = "vllm_ascend.models.deepseek_mtp:CustomDeepSeekMultiTokenPredictorLayer"
_VLLMS = "vllm.model_executor.models.deepseek_mtp:DeepSeekMultiTokenPredictorLayer"
_TORCHAIRS = "vllm_ascend.torchair.models.torchair_deepseek_mtp:TorchairDeepSeekMultiTokenPredictor"


@after(f"{_TORCHAIRS}Layer.__init__", releases=">=0.10.1,<0.12")
@after(f"{_ASCENDS}.__init__", releases="<0.11")
@after(f"{_VLLMS}.__init__", releases=">=0.12")
def scale_down(layer: Any) -> None:
    factor = layer.mtp_block.routed_scaling_factor
    if factor != 1 and torch.get_default_dtype() == torch.float16:
        layer.eh_proj.register_forward_hook(lambda _, __, stream: stream / factor)


@after(
    "vllm.model_executor.models.deepseek_mtp:DeepSeekMultiTokenPredictor.__init__",
    releases="==0.11.0",
)
def scale_each_down(predictor: Any) -> None:
    """vllm-ascend replaces the layer's own constructor."""
    for layer in predictor.layers.values():
        scale_down(layer)
