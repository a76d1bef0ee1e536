"""A rank that moves no weights still takes the layer's new maps, in the same step as the others."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

_LOADER = "vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader"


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
