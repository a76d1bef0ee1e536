"""Turns a complete result back into a partial sum, for the block's all-reduce to complete.

Callers are bodies of vLLM's MoE custom ops, so no trace can freeze the step's exchange.
"""

from collections.abc import Mapping
from typing import Any

import torch
from vllm.distributed import get_tp_group

from vllm_ascend_patches.runtime.overrides import Function, wake

MODELS = "vllm.model_executor.models"


def as_partial_sum(states: torch.Tensor, method: str, is_complete: Mapping[str, bool]) -> Any:
    if method not in is_complete:
        raise ValueError(
            f"Unknown MoE exchange method {method!r}: cannot tell whether it sums over TP ranks. "
            f"The known ones are {', '.join(is_complete)}."
        )
    if not is_complete[method] or get_tp_group().is_first_rank:
        return states
    return torch.zeros_like(states)  # zeros, where dividing by the TP size would round


def mark_layer(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    """For the __init__ of a block that all-reduces without asking its layer whether to."""
    original(block, *args, **kwargs)
    block.experts.block_always_sums = True
    wake("routed-output-summed-twice")


def is_marked(layer: Any) -> bool:
    return "block_always_sums" in vars(layer)  # a getattr that misses is slow on a Module
