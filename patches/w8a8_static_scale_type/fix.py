"""Upstream: deq_scale is copied by value, also between a float32 and an int64 with a float's bits.
Right: a float16 model needs the bits, and a bfloat16 model the float, whatever the checkpoint has.
Fix: convert each such tensor as it is read from the checkpoint.
"""

from collections.abc import Iterator
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.model_executor.model_loader.default_loader:DefaultModelLoader.get_all_weights")
def convert_scales(original: Function, loader: Any, model_config: Any, model: Any) -> Iterator[Any]:
    wants_bits = model_config.dtype == torch.float16
    for name, tensor in original(loader, model_config, model):
        is_scale = model_config.quantization == "ascend" and name.endswith(".deq_scale")
        if is_scale and wants_bits and tensor.dtype == torch.float32:
            yield name, tensor.view(torch.int32).long()
        elif is_scale and not wants_bits and tensor.dtype == torch.int64:
            yield name, tensor.int().view(torch.float32)
        else:
            yield name, tensor
