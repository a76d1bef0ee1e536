"""The YAML file that --config names."""

from __future__ import annotations

import io
import os
from typing import Any

import yaml

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.plan.files import read_bytes

_MOST_VALUES = 100_000


def read_config(name: object, folder: str) -> dict[Any, Any]:
    if isinstance(name, Unknown):
        raise name
    if gaps.has_gap(name):
        raise Unknown(gaps.need(str(name), "--config"))
    home = str(name).partition("/")[0]
    if home.startswith("~") and not os.path.isdir(os.path.expanduser(home)):
        raise InputError(f"--config {name}: {home} has no home folder here. Give the full path.")
    try:
        data = read_bytes(os.path.join(folder, os.path.expanduser(str(name))))
        _check_size(yaml.compose(io.BytesIO(data), yaml.SafeLoader), name)
        settings = yaml.safe_load(data) or {}
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise Unknown(f"the file {name} of --config ({problem})") from error
    if not isinstance(settings, dict):
        raise Unknown(f"lines such as 'tensor-parallel-size: 8' in {name}")
    # vLLM leaves out a switch that the file sets to false.
    return {key: value for key, value in settings.items() if value is not False}


def _check_size(root: yaml.Node | None, name: object) -> None:
    """A few lines of aliases can stand for billions of values, or hold themselves."""
    waiting, count = [root], 0
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
        count += 1
        if count + len(waiting) > _MOST_VALUES:
            raise InputError(
                f"--config {name} comes to over {_MOST_VALUES} values with its aliases filled in. "
                "Write the settings out."
            )
