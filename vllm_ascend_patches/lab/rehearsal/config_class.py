"""Lets vLLM read a model that is newer than the installed transformers."""

from __future__ import annotations

from dataclasses import replace

import transformers
from vllm.transformers_utils.config import _CONFIG_REGISTRY

from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import Shaped


def with_config_class(launch: Launch, differences: Differences) -> Launch:
    """The checkpoint's writer then adds a class of ours, as it does for one that has its own."""
    shaped = launch.checkpoint
    assert isinstance(shaped, Shaped)
    is_known = launch.model in transformers.CONFIG_MAPPING or launch.model in _CONFIG_REGISTRY
    if is_known or "auto_map" in shaped.settings:
        return launch
    differences.changed.append(f"a configuration class for {launch.model}, and --trust-remote-code")
    differences.unchecked.append(
        f"the start of the real server: transformers {transformers.__version__} cannot read a "
        f"{launch.model} config.json, so the image needs a newer one"
    )
    settings = {**shaped.settings, "auto_map": {"AutoConfig": ""}}
    options = {**launch.options, "trust-remote-code": True}
    return replace(launch, options=options, checkpoint=replace(shaped, settings=settings))
