"""Fills the stand-in `torch_npu` and plugs it into torch."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import time
from types import ModuleType
from typing import Any

import torch

from vllm_ascend_patches.emulator import (
    extension,
    gaps,
    hccl,
    npu,
    operators,
    placement,
    products,
    triton_interpreter,
)
from vllm_ascend_patches.emulator.launch import has_triton_interpreter
from vllm_ascend_patches.plan.installation import is_release

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.002, 0.05  # seconds
_OF_THE_ACCELERATOR = (
    *("empty_cache", "memory_stats", "memory_reserved", "max_memory_allocated"),
    *("reset_peak_memory_stats", "synchronize"),
)


def assemble(torch_npu: ModuleType) -> None:
    placement.install()
    torch._register_device_module("npu", npu)
    _hide_accelerator()
    _set_triton_up()
    _run_device_kernels_on_cpu()
    _sleep_instead_of_spinning()
    products.install()
    hccl.install()
    extension.install()
    _own_up_to_missing_operators()

    vars(torch_npu)["npu"] = sys.modules["torch_npu.npu"] = npu
    sys.modules["torch_npu.npu.streams"] = npu
    _add_module("torch_npu._C._distributed_c10d", ProcessGroupHCCL=hccl.ProcessGroupHCCL)
    _add_module("torch_npu._C", _NPUTaskGroupHandle=object, _weak_ref_tensor=torch.detach)
    _add_module("torch_npu._inductor")
    _add_module("torch_npu.profiler.dynamic_profile")
    _add_module("torch_npu.op_plugin.atb._atb_ops", _register_atb_extensions=lambda: None)
    operators.install(torch_npu)
    for module in {each for name, each in sys.modules.items() if name.split(".")[0] == "torch_npu"}:
        gaps.stand_in(module)


def _add_module(name: str, **attributes: object) -> ModuleType:
    if name not in sys.modules:
        parent, _, child = name.rpartition(".")
        sys.modules[name] = vars(_add_module(parent))[child] = ModuleType(name)
    vars(sys.modules[name]).update(attributes)
    return sys.modules[name]


def _hide_accelerator() -> None:
    """torch takes a renamed back end for its accelerator, and would call into C++ for it."""
    vars(torch._C).update(
        _get_accelerator=lambda *args: torch.device("cpu"),
        _accelerator_getAccelerator=lambda: None,
    )
    # A class of its own, as dynamo treats whatever derives from this one specially.
    vars(torch)["Event"] = type("Event", (npu.Event,), {})
    if is_release(">=0.18"):  # vLLM now asks torch for its accelerator's memory
        vars(torch.accelerator).update({name: getattr(npu, name) for name in _OF_THE_ACCELERATOR})
        vars(torch.accelerator)["current_device_index"] = npu.current_device
        vars(torch.accelerator)["device_index"] = contextlib.nullcontext  # one device a process


def _set_triton_up() -> None:
    """Any other that an image has is hidden: it would take our tensors for a device's memory."""
    if is_release(">=0.13") and has_triton_interpreter():
        triton_interpreter.install()
    elif "triton" not in sys.modules and importlib.util.find_spec("triton"):
        sys.modules["triton"] = None  # type: ignore[assignment]


def _own_up_to_missing_operators() -> None:
    look_up: Any = torch._ops._OpNamespace.__getattr__

    def find(namespace: Any, name: str) -> Any:
        try:
            return look_up(namespace, name)
        except AttributeError:
            asking = sys._getframe(1)
            if namespace.name in ("npu", "atb") or extension.might_have(namespace.name, asking):
                raise gaps.missing(f"torch.ops.{namespace.name}", name, asking) from None
            raise

    setattr(torch._ops._OpNamespace, "__getattr__", find)  # noqa: B010


def _run_device_kernels_on_cpu() -> None:
    """vLLM registers its custom ops for the device's dispatch key, which no tensor here has."""
    register: Any = torch.library.Library.impl

    def impl(library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **kwargs: Any) -> None:
        # torch's own libraries come with CPU kernels.
        if dispatch_key == "PrivateUse1" and not str(fn.__module__).startswith("torch."):
            dispatch_key = "CPU"
        register(library, op_name, fn, dispatch_key, **kwargs)

    setattr(torch.library.Library, "impl", impl)  # noqa: B010


def _sleep_instead_of_spinning() -> None:
    """vLLM's processes poll their queues, counting on a core each. Here they would starve."""
    began = ended = 0.0

    def pause() -> None:
        nonlocal began, ended
        now = time.monotonic()
        if now - ended > _SHORTEST_PAUSE:  # it has worked since, so this is a new wait
            began = now
        time.sleep(min(max((now - began) / 20, _SHORTEST_PAUSE), _LONGEST_PAUSE))
        ended = time.monotonic()

    vars(os)["sched_yield"] = pause
