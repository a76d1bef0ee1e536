"""The module `torch.npu`. Work is done when it is launched, so streams and events do nothing."""

from __future__ import annotations

import sys
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch

from vllm_ascend_patches.emulator import capacity, launch, observer, placement, sides
from vllm_ascend_patches.emulator.graphs import ExternalEvent as ExternalEvent
from vllm_ascend_patches.emulator.graphs import NPUGraph as NPUGraph
from vllm_ascend_patches.emulator.graphs import graph as graph
from vllm_ascend_patches.emulator.graphs import graph_task_group_begin as graph_task_group_begin
from vllm_ascend_patches.emulator.graphs import graph_task_group_end as graph_task_group_end
from vllm_ascend_patches.emulator.graphs import graph_task_update_begin as graph_task_update_begin
from vllm_ascend_patches.emulator.graphs import graph_task_update_end as graph_task_update_end

_DEVICES = 32  # a rehearsal runs the ranks of several nodes here
_SOC_VERSIONS = {"a2": 220, "a3": 253}
_DEVICE_NAMES = {"a2": "Ascend910B1", "a3": "Ascend910_9391"}

config = SimpleNamespace(allow_internal_format=False)
# Named in annotations of the sleep mode, which is not emulated.
memory = SimpleNamespace(NPUPluggableAllocator=object, MemPool=object)


@dataclass
class _Memory:
    total: int = capacity.total_bytes()
    earlier_allocations: int = 0


_memory = _Memory()


class Event:
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def record(self, stream: Stream | None = None) -> None: ...

    def wait(self, stream: Stream | None = None) -> None: ...

    def elapsed_time(self, end: Event) -> float:
        return 0.0

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        synchronize()


class Stream:
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def wait_stream(self, stream: Stream) -> None: ...

    def wait_event(self, event: Event) -> None: ...

    def record_event(self, event: Event | None = None) -> Event:
        return event or Event()

    def synchronize(self) -> None:
        synchronize()


_STREAM = Stream()


def current_stream(device: object = None) -> Stream:
    return _STREAM


def default_stream(device: object = None) -> Stream:
    return _STREAM


def set_stream(stream: Stream) -> None: ...


def stream(stream: Stream | None) -> nullcontext[None]:
    return nullcontext()


def synchronize(device: object = None) -> None:
    observer.note_read("synchronize")


def graph_pool_handle() -> tuple[int, int]:
    return 0, 0


def is_current_stream_capturing() -> bool:
    return observer.is_capturing()


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def device_count() -> int:
    return _DEVICES


def current_device() -> int:
    return sides.selected.index if sides.selected else 0


def set_device(device: int | str | torch.device | None) -> None:
    """Every worker calls this first, so a run's settings take effect here."""
    if device is None:  # torch_npu takes it for the current one, and Ray workers pass it
        return
    index = device if isinstance(device, int) else torch.device(device).index or 0
    if sides.selected and threading.current_thread() is not threading.main_thread():
        return  # the thread that copies a worker's outputs
    _memory.total = max(_memory.total, capacity.total_bytes())
    _memory.earlier_allocations = placement.allocations
    sys.stderr.write(
        f"vllm-ascend-patches: npu:{index} is an {launch.soc().upper()} emulated on "
        "the CPU. Nothing runs on an NPU.\n"
    )
    if sides.selected is None:
        observer.attach()
    sides.selected = torch.device("npu", index)


def device(device: object) -> nullcontext[None]:
    return nullcontext()


def get_soc_version() -> int:
    return _SOC_VERSIONS[launch.soc()]


def get_device_name(device: object = None) -> str:
    return _DEVICE_NAMES[launch.soc()]


def get_device_properties(device: object = None) -> SimpleNamespace:
    return SimpleNamespace(name=get_device_name(), total_memory=_memory.total)


def set_compile_mode(jit_compile: bool = False) -> None: ...


def memory_allocated(device: object = None) -> int:
    return capacity.MODEL_BYTES if placement.allocations > _memory.earlier_allocations else 0


max_memory_allocated = memory_reserved = memory_allocated


def mem_get_info(device: object = None) -> tuple[int, int]:
    return _memory.total - memory_allocated(), _memory.total


def memory_stats(device: object = None) -> dict[str, int]:
    return {f"allocated_bytes.all.{when}": memory_allocated() for when in ("current", "peak")}


def empty_cache() -> None: ...


def reset_peak_memory_stats(device: object = None) -> None: ...


def manual_seed_all(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


def _is_in_bad_fork() -> bool:
    return False
