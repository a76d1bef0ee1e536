"""Finds real devices, and fits the tiny experiments to them."""

from __future__ import annotations

import json
import math
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.lab.models import MODELS
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.launch.model import Launch

_ASK = """
import json, torch, torch_npu
count = torch.npu.device_count()
print(json.dumps(count and [count, torch.npu.get_device_name(0), torch.npu.get_soc_version()]))
"""
_BLOCKS = "num-gpu-blocks-override"
_SOCS = {**dict.fromkeys(range(220, 226), "a2"), **dict.fromkeys(range(250, 256), "a3")}


@dataclass(frozen=True)
class Devices:
    number: int
    name: str
    soc: str


def find_devices() -> Devices:
    """In another process: one that has touched a device cannot fork workers."""
    try:
        asked = subprocess.run(
            [sys.executable, "-c", _ASK], capture_output=True, text=True, timeout=300, check=False
        )
        last_words = (asked.stderr if asked.returncode else asked.stdout).strip().splitlines()[-1:]
        number, name, soc = json.loads(last_words[0])
    except (subprocess.TimeoutExpired, ValueError, TypeError, IndexError) as error:
        raise InputError(
            "There is no NPU here that torch_npu can use. Run this in the server's image, with the "
            "devices mounted, or leave out --device npu to use the emulator."
        ) from error
    if soc not in _SOCS:
        raise InputError(f"The device is a {name}, but only A2 and A3 are covered.")
    return Devices(number, name, _SOCS[soc])


def lacking(experiment: Experiment, devices: Devices) -> str | None:
    launch = experiment.launch
    if launch.devices > devices.number:
        return f"needs {launch.devices} devices, and there are {devices.number}"
    if launch.expert_parallel and launch.soc != devices.soc:  # it decides how ranks communicate
        return f"needs {launch.soc.upper()}"
    if "seed" in experiment.request_kinds:  # a process that has touched a device cannot fork
        return "needs the emulator, on which the judge can repeat a seed's draws"
    if not experiment.has_extension:
        return "needs a vllm-ascend without its compiled extension"
    return None


def at_full_size(experiment: Experiment, soc: str) -> Experiment:
    """The smallest model that keeps every documented limit of the operators."""
    launch = experiment.launch
    experiment = experiment.but(options={_BLOCKS: launch.options.get(_BLOCKS) or _blocks(launch)})
    if not isinstance(experiment.checkpoint, Seeded):  # it has the published heads already
        return experiment.but(soc=soc, answer_within=300)
    tiny = MODELS[launch.model]
    width = max(128, 64 * launch.ranks)
    sizes: dict[str, Any] = {"hidden_size": 1024, "moe_intermediate_size": width}
    sizes.update(
        {name: width for name in ("intermediate_size", *tiny) if "intermediate_size" in name}
    )
    if "kv_lora_rank" in tiny:
        sizes.update(num_attention_heads=32 * launch.tp, num_key_value_heads=32 * launch.tp)
    elif "head_dim" in tiny:
        sizes["head_dim"] = 128
    else:  # the width of a head follows from the hidden size
        sizes["hidden_size"] = 2048
    dtype = "float16" if launch.dtype == "float32" else launch.dtype
    config = {**sizes, **experiment.checkpoint.changes}
    return experiment.but(soc=soc, dtype=dtype, config=config, answer_within=300)


def _blocks(launch: Launch) -> int:
    """Room for a full batch. Left alone, vLLM would fill the card with a tiny model's pages."""
    options: Any = launch.options
    each = math.ceil(options["max-model-len"] / options.get("block-size", 128))
    return int(each * options["max-num-seqs"] + 1)  # vLLM keeps one back
