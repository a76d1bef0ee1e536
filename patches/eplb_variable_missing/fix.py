"""Upstream: dynamic EPLB and recording each need a variable beside their setting, or workers stop.
Right: the setting is enough. The variable only chooses workers that may start a planner process.
Fix: where the setting is on and its variable is unset, we set it, and load those workers.
"""

import importlib
import os
from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.runtime.hooks import after, before

_VARIABLES = {"dynamic_eplb": "DYNAMIC_EPLB", "expert_map_record_path": "EXPERT_MAP_RECORD"}


@after("vllm_config.__post_init__", releases="<0.18")
def follow_the_settings(config: Any) -> None:
    settings = config.additional_config or {}
    for setting, variable in _VARIABLES.items():
        if settings.get(setting) and not os.environ.get(variable):
            os.environ[variable] = "true"  # for the processes that this one starts
            importlib.import_module("vllm_ascend.patch.platform.patch_multiproc_executor")


@after("vllm_config.__post_init__", releases=">=0.13,<0.18")
def follow_the_nested_settings(config: Any) -> None:
    nested = (config.additional_config or {}).get("eplb_config")
    follow_the_settings(SimpleNamespace(additional_config=nested))


@before("vllm_config.__post_init__", releases=">=0.18")
def follow_them_before_the_check(config: Any) -> None:
    if isinstance(config.additional_config, dict):
        follow_the_nested_settings(config)
