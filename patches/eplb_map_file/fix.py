"""Upstream: an expert map is read unchecked, by position, and skipped if the file is missing.
Right: a bad map stops the server before weights load, and a good one reads however it was saved.
Fix: one strict reader for the layer and the planner, and a check against the launch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, before, replaces, wraps

if TYPE_CHECKING:
    from vllm_ascend_patches.eplb.map_file import MapFile

_STATIC_ONLY, _WITH_A_PLANNER = "<0.11", ">=0.11,<0.13"


@wraps("vllm.model_executor.model_loader.utils:initialize_model", releases="<0.18")
def check_against_model(original: Function, vllm_config: Any, **kwargs: Any) -> Any:
    """The loader builds the model here, and reads weights only afterwards."""
    path = (vllm_config.additional_config or {}).get("expert_map_path")
    if not path:
        return original(vllm_config, **kwargs)
    file = _read_for(vllm_config, path)
    model = original(vllm_config, **kwargs)
    ids = {each.moe_instance_id for each in model.modules() if hasattr(each, "moe_instance_id")}
    if 0 in ids:  # else a draft model, whose layers are numbered after the main model's
        drafts = getattr(vllm_config.model_config.hf_text_config, "num_nextn_predict_layers", 0)
        whole_model = vllm_config.parallel_config.pipeline_parallel_size == 1
        file.check_layers(len(ids), (drafts or 0) if whole_model else float("inf"))
    return model


@replaces("map_reader._expert_file_to_tensor", releases=_STATIC_ONLY)
def read_for_layer(reader: Any) -> Any:
    return _as_tensor(_read_checked(reader.expert_map_path, reader.global_expert_num))


@wraps("map_reader.get_rank_placement_map", releases=_STATIC_ONLY)
def name_missing_layer(original: Function, reader: Any, layer_id: int, rank_id: int) -> Any:
    from vllm_ascend_patches.eplb.map_file import MapFileError

    if layer_id >= reader.layers_num:
        raise MapFileError(
            reader.expert_map_path,
            f"it lists {reader.layers_num} layers, but the model has more MoE layers "
            "(those of a draft model count)",
        )
    return original(reader, layer_id, rank_id)


@replaces("map_reader._expert_file_to_tensor", releases=_WITH_A_PLANNER)
def read_for_all_ranks(reader: Any) -> Any:
    file = _read_checked(reader.expert_map_path, reader.num_experts)
    reader.tensor_data = file.layers  # which the ranks compare
    return _as_tensor(file)


@replaces("eplb_adaptor._expert_file_to_tensor", releases=_WITH_A_PLANNER)
def read_for_planner(adaptor: Any, expert_map_path: str) -> Any:
    if not expert_map_path:
        raise FileNotFoundError  # the caller's cue to take the default placement
    return _as_tensor(_read(expert_map_path))


@wraps("vllm_ascend.eplb.core.eplb_utils:init_eplb_config", releases=">=0.13,<0.18")
def check_against_layer(original: Function, settings: Any, layer_id: int, layer: Any) -> Any:
    if settings.expert_map_path:
        _read_checked(settings.expert_map_path, layer.num_experts)
    return original(settings, layer_id, layer)


@replaces("vllm_ascend.eplb.core.eplb_utils:expert_file_to_tensor", releases=">=0.13,<0.23")
def read_one_layer(expert_map_path: str, layer_id: int) -> Any:
    """A draft layer that the file lacks needs as many slots, as all layers share dispatchers."""
    from vllm_ascend_patches.eplb.placement import even_placement

    layers = _read(expert_map_path).layers
    ranks, experts = len(layers[0]), max(map(max, layers[0])) + 1
    slots = ranks * len(layers[0][0])
    if layer_id < len(layers):
        return torch.tensor(layers[layer_id], dtype=torch.int32), slots
    if slots == experts:
        return None, None
    return torch.tensor(even_placement(experts, slots - experts, ranks), dtype=torch.int32), slots


@replaces("vllm_ascend.eplb.core.eplb_utils:expert_file_to_tensor", releases=">=0.23")
def read_one_layer_and_count(expert_map_path: str, layer_id: int) -> tuple[Any, int]:
    """Here a layer that the file lacks needs its number of slots too."""
    held, slots = read_one_layer(expert_map_path, layer_id)
    return held, slots or sum(map(len, _read(expert_map_path).layers[0]))


@wraps("vllm_ascend.eplb.core.eplb_utils:init_eplb_config", releases=">=0.18")
def check_before_placing(
    original: Function, settings: Any, layer_id: int, layer: Any, *args: Any, **kwargs: Any
) -> Any:
    from vllm.config import get_current_vllm_config

    if path := settings.expert_map_path:
        _read_for(get_current_vllm_config(), path)
        _read_checked(path, layer.num_experts)
    return original(settings, layer_id, layer, *args, **kwargs)


@before("moe_layer.__init__", releases=">=0.11,<0.18")
def never_skip_the_file(layer: Any) -> None:
    """For a layer that no model loader builds, such as a draft model's."""
    from vllm.config import get_current_vllm_config
    from vllm_ascend.ascend_config import get_ascend_config

    if path := get_ascend_config().expert_map_path:
        _read_for(get_current_vllm_config(), path)


def _read(path: str) -> MapFile:
    from vllm_ascend_patches.eplb import map_file

    return map_file.read(path)


def _read_checked(path: str, experts: int) -> MapFile:
    file = _read(path)
    file.check_devices(len(file.layers[0]))
    file.check_experts(experts)
    return file


def _read_for(vllm_config: Any, path: str) -> MapFile:
    from vllm.distributed import get_ep_group

    file = _read(path)
    expert_parallel = vllm_config.parallel_config.enable_expert_parallel
    file.check_devices(get_ep_group().world_size if expert_parallel else 1)
    return file


def _as_tensor(file: MapFile) -> tuple[torch.Tensor, int, int]:
    """What vllm-ascend's own readers return."""
    return torch.tensor(file.layers, dtype=torch.int32), len(file.layers), len(file.layers[0])
