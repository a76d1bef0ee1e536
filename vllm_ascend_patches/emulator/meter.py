"""Counts what a run asks of the device. Importing this module does not import torch."""

from __future__ import annotations

import functools
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from vllm_ascend_patches.emulator import launch

Kind = Literal[
    "operator",
    "collective",
    "host-read",
    "conversion",
    "capture",
    "replay",
    "compile",
    "error",
]


@dataclass(frozen=True)
class Event:
    kind: Kind
    name: str
    # Collectives only: the group's global ranks, its kind, and the size of this rank's input.
    ranks: tuple[int, ...] = ()
    on_device: bool = True
    bytes_sent: int = 0
    # Errors only.
    message: str = ""


_recordings: list[list[Event]] = []


def start() -> list[Event]:
    """A list that receives each event until it is given to `stop`, in the same thread."""
    # torch comes first: importing it installs the emulator, which imports the observer.
    import torch  # noqa: F401

    from vllm_ascend_patches.emulator import observer

    observer.attach()
    _recordings.append([])
    return _recordings[-1]


def stop(events: list[Event] | None = None) -> list[Event]:
    """End that recording, or else the newest one, and return its events."""
    from vllm_ascend_patches.emulator import observer

    for index in reversed(range(len(_recordings))):
        if events is None or _recordings[index] is events:
            observer.detach()
            return _recordings.pop(index)
    raise RuntimeError("The meter has no such recording to stop")


@contextmanager
def recording() -> Iterator[list[Event]]:
    events = start()
    try:
        yield events
    finally:
        stop(events)


def emit(event: Event) -> None:
    for events in _recordings:
        events.append(event)
    folder = launch.trace_folder()
    if folder:
        line = json.dumps({"rank": global_rank(), **vars(event)}) + "\n"
        _trace_file(folder, os.getpid()).write(line.encode())


def show_life() -> None:
    """The lab tells a slow rank from a hung one by when its trace last changed."""
    if folder := launch.trace_folder():
        os.utime(_trace_file(folder, os.getpid()).fileno())


@functools.lru_cache(maxsize=1)
def _trace_file(folder: Path, pid: int) -> BinaryIO:
    """It has no buffer, so that a killed rank loses nothing and a fork shares nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    return (folder / f"{pid}.jsonl").open("ab", buffering=0)


def global_rank() -> int | None:
    """None outside torch's world, as in an engine core that holds no worker."""
    distributed = sys.modules.get("torch.distributed")
    is_rank = distributed and distributed.is_initialized() and os.getpid() not in _forked_by_ranks
    return distributed.get_rank() if distributed and is_rank else None


def _note_fork() -> None:
    """EPLB's planner inherits its worker's world, but what it does is not that rank's work."""
    if global_rank() is not None:
        _forked_by_ranks.add(os.getpid())


_forked_by_ranks: set[int] = set()
os.register_at_fork(after_in_child=_note_fork)


def read_trace(folder: str | Path) -> dict[int | None, list[Event]]:
    """The events that a run wrote to its trace folder, by global rank."""
    by_rank: dict[int | None, list[Event]] = {}
    for file in sorted(Path(folder).glob("*.jsonl")):
        # What follows the last line end is still being written.
        for line in file.read_text().split("\n")[:-1]:
            fields = json.loads(line)
            events = by_rank.setdefault(fields.pop("rank"), [])
            events.append(Event(**{**fields, "ranks": tuple(fields["ranks"])}))
    return by_rank


def was_a_rank(folder: Path, pid: int) -> bool:
    file = folder / f"{pid}.jsonl"
    return file.exists() and re.search(r'"rank": \d', file.read_text()) is not None
