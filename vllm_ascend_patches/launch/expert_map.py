"""The expert map that a launch names."""

from __future__ import annotations

import os

from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch


def checked_map(launch: Launch) -> map_file.MapFile:
    """Raises MapFileError where the server would."""
    path = launch.eplb_settings["expert_map_path"]
    if gaps.has_gap(path):
        raise Unknown(gaps.need(path, "expert_map_path"))
    file = map_file.read(os.path.join(launch.folder, path) if isinstance(path, str) else path)
    file.check_devices(launch.ep)
    file.check_experts(launch.experts)
    if launch.layers and launch.pp == 1:
        file.check_layers(launch.moe_layers, launch.setting("num_nextn_predict_layers"))
    return file
