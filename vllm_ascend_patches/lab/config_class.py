"""Lets vLLM read a model that is newer than the installed transformers."""

from __future__ import annotations

from dataclasses import replace

import transformers
from vllm.transformers_utils.config import _CONFIG_REGISTRY

from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import Shaped


def lacks_config_class(launch: Launch) -> bool:
    is_known = launch.model in transformers.CONFIG_MAPPING or launch.model in _CONFIG_REGISTRY
    return not is_known and "auto_map" not in launch.nested_config


def with_config_class(launch: Launch) -> Launch:
    """The checkpoint's writer then adds a class of ours, as it does for one that has its own."""
    shaped = launch.checkpoint
    if not isinstance(shaped, Shaped) or not lacks_config_class(launch):
        return launch
    settings = {**shaped.settings, "auto_map": {"AutoConfig": ""}}
    options = {**launch.options, "trust-remote-code": True}
    return replace(launch, options=options, checkpoint=replace(shaped, settings=settings))
