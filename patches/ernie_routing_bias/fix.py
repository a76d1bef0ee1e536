"""Adds the bias under the name that it has in the checkpoint."""

from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wraps

from ..expert_routing_rule.fix_common import take_over


@wraps("vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.__init__")
def add_bias(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    bias = torch.zeros(1, block.experts.global_num_experts, dtype=torch.float32)
    block.moe_statics = torch.nn.Module()
    block.moe_statics.e_score_correction_bias = torch.nn.Parameter(bias, requires_grad=False)
    block.experts.e_score_correction_bias = bias  # the same memory, under no second name
    take_over(block.experts)
