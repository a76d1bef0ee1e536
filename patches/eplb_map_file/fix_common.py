"""A map file is read by one strict reader, and held against the launch before any weight loads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

if TYPE_CHECKING:
    from vllm_ascend_patches.eplb.map_file import MapFile

BALANCER = "vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer"


def read(path: str) -> MapFile:
    from vllm_ascend_patches.eplb import map_file

    return map_file.read(path)


def as_tensor(file: MapFile) -> tuple[torch.Tensor, int, int]:
    """What vllm-ascend's own readers return."""
    return torch.tensor(file.layers, dtype=torch.int32), len(file.layers), len(file.layers[0])


def read_for(vllm_config: Any, path: str) -> MapFile:
    from vllm.distributed import get_ep_group

    file = read(path)
    expert_parallel = vllm_config.parallel_config.enable_expert_parallel
    file.check_devices(get_ep_group().world_size if expert_parallel else 1)
    return file


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def wake_with_a_map(original: Function, runner: Any) -> None:
    if (runner.vllm_config.additional_config or {}).get("expert_map_path"):
        wake("eplb-map-file")
    original(runner)


@wraps("vllm.model_executor.model_loader.utils:initialize_model", dormant=True)
def check_against_model(original: Function, vllm_config: Any, **kwargs: Any) -> Any:
    """The loader builds the model here, and reads weights only afterwards."""
    path = (vllm_config.additional_config or {}).get("expert_map_path")
    if not path:
        return original(vllm_config, **kwargs)
    file = read_for(vllm_config, path)
    model = original(vllm_config, **kwargs)
    ids = {each.moe_instance_id for each in model.modules() if hasattr(each, "moe_instance_id")}
    if 0 in ids:  # else a draft model, whose layers are numbered after the main model's
        drafts = getattr(vllm_config.model_config.hf_text_config, "num_nextn_predict_layers", 0)
        whole_model = vllm_config.parallel_config.pipeline_parallel_size == 1
        file.check_layers(len(ids), (drafts or 0) if whole_model else float("inf"))
    return model
