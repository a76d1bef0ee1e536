"""Gives the communicator the dispatch and combine that vLLM's FusedMoE calls under DP."""

from typing import Any

import torch
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

from .fix_common import combine, dispatch, pad_ranks_alike
from .fix_counts import note_idle_step, reuse_counts, share_counts_too

__all__ = [
    "combine",
    "dispatch",
    "note_idle_step",
    "pad_ranks_alike",
    "reuse_counts",
    "share_counts_too",
]

_LAYER = "vllm.model_executor.layers.fused_moe.layer:FusedMoE"


@wraps(f"{_LAYER}.__init__")
def wake_under_dp(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    if layer.dp_size > 1:
        wake("dp-token-exchange")


@wraps(f"{_LAYER}.forward_impl", dormant=True)
def note_who_exchanges(
    original: Function, layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    # The methods of a quantized model may send tokens to their experts by themselves.
    method = layer.quant_method
    is_plain = type(method).__name__ == "UnquantizedFusedMoEMethod"
    get_forward_context().gathers_tokens = is_plain or hasattr(method, "sends_nothing")
    return original(layer, hidden_states, router_logits)
