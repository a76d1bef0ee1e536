"""In graph mode, takes the place of the broadcasts, whose sizes differ from rank to rank."""

from typing import Any

import torch
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import COMMUNICATOR, gather, pad_ranks_alike, scatter

__all__ = ["pad_ranks_alike"]


def _in_graph_mode() -> bool:
    return getattr(get_forward_context(), "padded_alike", False)


@wraps(f"{COMMUNICATOR}.dispatch")
def dispatch(
    original: Function, self: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    if _in_graph_mode():
        return gather(hidden_states, router_logits)
    return original(self, hidden_states, router_logits)


@wraps(f"{COMMUNICATOR}.combine")
def combine(original: Function, self: Any, hidden_states: torch.Tensor) -> Any:
    return scatter(hidden_states) if _in_graph_mode() else original(self, hidden_states)
