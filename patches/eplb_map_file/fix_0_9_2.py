"""Up to vllm-ascend 0.10.2rc1 only the layer reads the file."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, replaces, wraps

from . import fix_common
from .fix_common import BALANCER, as_tensor, read

wake_with_a_map = fix_common.wake_with_a_map
check_against_model = fix_common.check_against_model


@replaces(f"{BALANCER}._expert_file_to_tensor")
def read_for_layer(balancer: Any) -> Any:
    file = read(balancer.expert_map_path)
    file.check_devices(len(file.layers[0]))
    file.check_experts(balancer.global_expert_num)
    return as_tensor(file)


@wraps(f"{BALANCER}.get_rank_placement_map")
def name_missing_layer(original: Function, balancer: Any, layer_id: int, rank_id: int) -> Any:
    if layer_id >= balancer.layers_num:
        from vllm_ascend_patches.eplb.map_file import MapFileError

        raise MapFileError(
            balancer.expert_map_path,
            f"it lists {balancer.layers_num} layers, but the model has more MoE layers "
            "(those of a draft model count)",
        )
    return original(balancer, layer_id, rank_id)
