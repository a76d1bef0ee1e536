"""Gives the communicator the dispatch and combine that vLLM's FusedMoE calls under DP."""

from typing import Any

import torch
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import COMMUNICATOR, gather, pad_ranks_alike, scatter

__all__ = ["pad_ranks_alike"]


def _needs_exchange() -> bool:
    return getattr(get_forward_context(), "needs_dp_exchange", True)


@wraps("vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_impl")
def note_who_exchanges(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    if layer.dp_size > 1:
        # The methods of a quantized model send tokens to their experts by themselves.
        plain = type(layer.quant_method).__name__ == "UnquantizedFusedMoEMethod"
        get_forward_context().needs_dp_exchange = plain
    return original(layer, *args, **kwargs)


@wraps(f"{COMMUNICATOR}.dispatch")
def dispatch(
    original: Function, self: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    if _needs_exchange():
        return gather(hidden_states, router_logits)
    return original(self, hidden_states, router_logits)


@wraps(f"{COMMUNICATOR}.combine")
def combine(original: Function, self: Any, hidden_states: torch.Tensor) -> Any:
    return scatter(hidden_states) if _needs_exchange() else original(self, hidden_states)
