"""Upstream: a rank that moves no weights in a layer skips that layer's new maps too.
Right: all ranks take the new maps in the same step, as other ranks' slots have changed.
Fix: such a rank updates with no transfers. A layer in which nothing moves is skipped by all.
"""

from typing import Any

from vllm_ascend_patches.eplb import planner_process  # noqa: F401  (for its hook)
from vllm_ascend_patches.runtime.hooks import Function, wraps


class _Unchanged(tuple[Any, ...]):
    """The update of a layer in which no rank moves anything. Only the planner can tell."""


@wraps("eplb_planner.pack_update_info")
def mark_unchanged_layers(original: Function, worker: Any, update_info_generator: Any) -> Any:
    updates = list(update_info_generator)
    return [
        own if sends_by_rank else _Unchanged(own)
        for own, (sends_by_rank, *_) in zip(original(worker, updates), updates)
    ]


@wraps("eplb_updator.forward_before")
def skip_unchanged_layer(original: Function, updator: Any) -> None:
    """So a step that moves nothing costs nothing, as before."""
    if updator.update_expert_weight_flag() and isinstance(updator.update_info_all[0], _Unchanged):
        updator.update_info_all.pop(0)
    else:
        original(updator)


@wraps("eplb_loader.generate_expert_d2d_transfer_task")
def update_without_transfers(
    original: Function,
    loader: Any,
    expert_send_info: Any,
    expert_recv_info: Any,
    updated_expert_map: Any,
    layer_id: int,
) -> None:
    original(loader, expert_send_info, expert_recv_info, updated_expert_map, layer_id)
    states = type(loader.state)
    if loader.state is states.WAITING:  # it found nothing to send or receive
        loader.updated_expert_map = updated_expert_map
        loader.layer_id = layer_id
        loader.comm_op_list = []
        loader.state = states.READY
