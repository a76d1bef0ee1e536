"""A rank that moves no weights still takes the layer's new maps, in the same step as the others."""

from typing import Any

from vllm_ascend_patches.eplb import planner_process
from vllm_ascend_patches.runtime.overrides import Function, wraps

_LOADER = "vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader"

spawned = wraps(planner_process.CONSTRUCTOR)(planner_process.carry_patches)


class _Unchanged(tuple[Any, ...]):
    """The update of a layer in which no rank moves anything. Only the planner can tell."""


@wraps("vllm_ascend.eplb.core.eplb_worker:EplbWorker.pack_update_info")
def mark_unchanged_layers(original: Function, worker: Any, update_info_generator: Any) -> Any:
    updates = list(update_info_generator)
    return [
        own if sends_by_rank else _Unchanged(own)
        for own, (sends_by_rank, *_) in zip(original(worker, updates), updates)
    ]


@wraps("vllm_ascend.eplb.eplb_updator:EplbUpdator.forward_before")
def skip_unchanged_layer(original: Function, updator: Any) -> None:
    """So a step that moves nothing costs nothing, as before."""
    if updator.update_expert_weight_flag() and isinstance(updator.update_info_all[0], _Unchanged):
        updator.update_info_all.pop(0)
    else:
        original(updator)


@wraps(f"{_LOADER}.generate_expert_d2d_transfer_task")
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
