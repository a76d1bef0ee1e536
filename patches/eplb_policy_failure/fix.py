"""Upstream: an exception in a policy ends the planner, and an impossible placement is carried out.
Right: whatever a policy does, the layers keep a placement that they can serve from.
Fix: check each proposal. Keep the old placement where it fails, and log why.
"""

from __future__ import annotations

from typing import Any

import torch

from vllm_ascend_patches.eplb import planner_process  # noqa: F401  (for its hook)
from vllm_ascend_patches.eplb.placement import find_flaw
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("eplb_planner.calculate_rebalance_experts")
def keep_what_cannot_be_replaced(
    original: Function, worker: Any, load_info: Any, old_placement: torch.Tensor
) -> Any:
    try:
        # A copy, since a policy may write to its input before it fails.
        changed, priority, proposal = original(worker, load_info, old_placement.clone())
        placement = _as_placement(proposal, old_placement.shape)
    except Exception as error:
        _warn(worker, f"failed ({type(error).__name__}: {error})", "every layer")
        return False, None, old_placement.clone()
    experts = int(old_placement.max()) + 1
    for layer, (new, old) in enumerate(zip(placement.tolist(), old_placement.tolist())):
        if flaw := find_flaw(new, experts, slots=len(old[0])) or _find_local_move(new, old):
            _warn(worker, f"gave an impossible placement ({flaw})", f"MoE layer {layer}")
            placement[layer] = old_placement[layer]
    return changed, priority, placement


def _as_placement(proposal: Any, shape: torch.Size) -> torch.Tensor:
    table = torch.as_tensor(proposal)
    if table.shape != shape:
        raise ValueError(f"its placement has shape {tuple(table.shape)}, not {tuple(shape)}")
    if (table != table.long()).any():
        raise ValueError("its placement has ids that are not whole numbers")
    return table.long().clone()


def _find_local_move(new: list[list[int]], old: list[list[int]]) -> str | None:
    """Weights are only ever copied from another rank."""
    for device, (now, before) in enumerate(zip(new, old)):
        for expert, earlier in zip(now, before):
            if expert != earlier and expert in before:
                return f"device {device} moves expert {expert} to another of its own slots"
    return None


def _warn(worker: Any, what: str, layers: str) -> None:
    log.warning(
        f"EPLB policy {worker.policy_type} {what}; {layers} keeps its old placement for this cycle."
    )
