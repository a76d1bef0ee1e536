"""Upstream: in float16 the MoE layer gives routed x factor + shared.
Right: the residual stream is divided by the factor, so it must give routed + shared / factor.
Fix: take the factor out of the routing weights, and hand it to vLLM's runner.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import after

_MODELS = "vllm.model_executor.models"


@after(f"{_MODELS}.AXK1:AXK1DecoderLayer.__init__")
@after(f"{_MODELS}.deepseek_v2:DeepseekV2DecoderLayer.__init__")
@after(f"{_MODELS}.openpangu:OpenPanguDecoderLayer.__init__")
def scale_down(decoder_layer: Any) -> None:
    layer = getattr(decoder_layer.mlp, "experts", None)
    if layer is None or torch.get_default_dtype() != torch.float16:
        return
    if layer._shared_experts is not None:  # without one, the runner would scale the routed output
        layer.runner.routed_scaling_factor = layer._original_routed_scaling_factor
    layer._original_routed_scaling_factor = 1.0
