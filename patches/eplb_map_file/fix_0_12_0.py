"""On this release the layer and the adaptor each read the file."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, replaces, wraps

from . import fix_common
from .fix_common import BALANCER, as_tensor, read, read_for

wake_with_a_map = fix_common.wake_with_a_map
check_against_model = fix_common.check_against_model


@wraps("vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__")
def never_skip_the_file(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    """For a layer that no model loader builds, such as a draft model's."""
    from vllm.config import get_current_vllm_config
    from vllm_ascend.ascend_config import get_ascend_config

    if path := get_ascend_config().expert_map_path:
        read_for(get_current_vllm_config(), path)
    original(layer, *args, **kwargs)


@replaces(f"{BALANCER}._expert_file_to_tensor")
def read_for_layer(balancer: Any) -> Any:
    file = read(balancer.expert_map_path)
    file.check_devices(len(file.layers[0]))
    file.check_experts(balancer.num_experts)
    balancer.tensor_data = file.layers  # which the ranks compare
    return as_tensor(file)


@replaces("vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor._expert_file_to_tensor")
def read_for_planner(adaptor: Any, expert_map_path: str) -> Any:
    if not expert_map_path:
        raise FileNotFoundError  # the caller's cue to take the default placement
    return as_tensor(read(expert_map_path))
