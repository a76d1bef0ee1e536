"""What the emulator knows of each process group, and the errors of collectives.

Importing this module does not import torch.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from vllm_ascend_patches.emulator import meter

if TYPE_CHECKING:
    from torch.distributed import ProcessGroup

    from vllm_ascend_patches.emulator.transport import Channel


class CollectiveError(RuntimeError):
    """On hardware this would be a hang, or silently wrong data."""


class CollectiveMismatch(CollectiveError):
    """Ranks of one group entered collectives that do not fit together."""


class CollectiveDeadlock(CollectiveError):
    """Ranks wait in collectives that the others will not enter."""


@dataclass
class _Fusion:
    operator_name: str
    bytes_sent: int = 0


class _ThreadState(threading.local):
    fusion: _Fusion | None = None


_thread = _ThreadState()
channels: WeakKeyDictionary[ProcessGroup, Channel] = WeakKeyDictionary()


def group_named(comm_name: str) -> ProcessGroup:
    """The group whose `get_hccl_comm_name` gave this name."""
    for group, channel in channels.items():
        if channel.name == comm_name:
            return group
    raise RuntimeError(f"This rank is in no HCCL group named {comm_name!r}")


@contextmanager
def fused(operator_name: str, group: ProcessGroup) -> Iterator[None]:
    """Match and count the collectives inside as one collective of that name."""
    outer, fusion = _thread.fusion, _Fusion(operator_name)
    _thread.fusion = fusion
    try:
        yield
    finally:
        _thread.fusion = outer
    count(operator_name, channels[group], fusion.bytes_sent)


def fused_operator() -> str | None:
    return _thread.fusion.operator_name if _thread.fusion else None


def count(name: str, channel: Channel, bytes_sent: int) -> None:
    if _thread.fusion:
        _thread.fusion.bytes_sent += bytes_sent
    else:
        meter.emit(meter.Event("collective", name, channel.ranks, channel.on_device, bytes_sent))


def reported(error: CollectiveError) -> CollectiveError:
    """Write the error to stderr and the trace, because vLLM often loses a worker's exception."""
    name = type(error).__name__
    sys.stderr.write(f"{name}: {error}\n")
    sys.stderr.flush()
    meter.emit(meter.Event("error", name, message=str(error)))
    return error
