"""Upstream: ERNIE's routing bias has no parameter, so it is never loaded.
Right: experts are chosen by their scores plus that bias.
Fix: add the parameter under the checkpoint's name for it, and route by it.
"""

from typing import Any

import torch

from vllm_ascend_patches.moe import routing
from vllm_ascend_patches.runtime.hooks import after


@after("vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.__init__")
def add_the_bias(block: Any) -> None:
    stored = torch.zeros(1, block.experts.global_num_experts, dtype=torch.float32)
    block.moe_statics = torch.nn.ParameterDict(
        {"e_score_correction_bias": torch.nn.Parameter(stored, requires_grad=False)}
    )
    block.experts.e_score_correction_bias = stored[0]  # a view, which loading fills too
    routing.take_over(block.experts)  # upstream's routers use a bias only with groups
