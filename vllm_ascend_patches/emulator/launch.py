"""The environment that switches the emulator on, and the settings read back from it."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

SOCS = ("a2", "a3")

SOC_VARIABLE = "VLLM_ASCEND_PATCHES_EMULATOR_SOC"
EXTENSION_VARIABLE = "VLLM_ASCEND_PATCHES_EMULATOR_EXTENSION"
TRACE_VARIABLE = "VLLM_ASCEND_PATCHES_EMULATOR_TRACE"
TIMEOUT_VARIABLE = "VLLM_ASCEND_PATCHES_EMULATOR_TIMEOUT"

TRITON = "3.6.0"  # the interpreter's insides differ between versions

_STAND_INS = str(Path(__file__).resolve().with_name("site"))

# Without these vLLM finds its address through a public resolver, and reports usage.
LOOPBACK = {
    "VLLM_HOST_IP": "127.0.0.1",
    "MASTER_ADDR": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
}


def environment(soc: str, base: Mapping[str, str]) -> dict[str, str]:
    """`base`, changed so that any Python started in it finds an emulated NPU."""
    others = [p for p in base.get("PYTHONPATH", "").split(os.pathsep) if p and p != _STAND_INS]
    return {
        **LOOPBACK,
        "OMP_NUM_THREADS": "1",  # there are often more ranks than cores
        "CUDA_VISIBLE_DEVICES": "",  # or torch looks for NVIDIA's driver again and again
        **base,
        "PYTHONPATH": os.pathsep.join([_STAND_INS, *others]),
        SOC_VARIABLE: _known_soc(soc),
    }


def switch_on(soc: str) -> None:
    """For this process, which must not have imported torch yet, and for those that it starts."""
    os.environ.update(environment(soc, os.environ))
    sys.path.insert(0, _STAND_INS)


def soc() -> str:
    """The emulated SoC: "a2" or "a3"."""
    return _known_soc(os.environ.get(SOC_VARIABLE, "a2"))


def has_extension() -> bool:
    """Whether vllm-ascend's compiled extension can be imported."""
    text = os.environ.get(EXTENSION_VARIABLE) or "1"
    if text not in ("0", "1"):
        raise ValueError(f"{EXTENSION_VARIABLE} must be 0 or 1, not {text!r}")
    return text == "1"


def has_triton_interpreter() -> bool:
    """The stacks have it from 0.13.0 on. An image has triton-ascend instead."""
    return any(each.version == TRITON for each in metadata.distributions(name="triton"))


def trace_folder() -> Path | None:
    folder = os.environ.get(TRACE_VARIABLE)
    return Path(folder) if folder else None


def collective_timeout() -> float:
    """How many seconds a rank waits for the others where no deadlock can be proved."""
    text = os.environ.get(TIMEOUT_VARIABLE) or "300"
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise ValueError(f"{TIMEOUT_VARIABLE} must be a positive number of seconds, not {text!r}")
    return seconds


def _known_soc(name: str) -> str:
    if name not in SOCS:
        raise ValueError(f"Unknown SoC {name!r}; the emulator has {' and '.join(SOCS)}")
    return name
