"""Counts the KV transfers of a traced run, and lets its driver hold them up."""

from __future__ import annotations

import threading
import time
from pathlib import Path

from vllm_ascend_patches.emulator import launch

# Files beside the trace:
_BEGUN, _HOLD, _WAITING = "transfers", "hold-transfers", "held-transfer"


def begin() -> None:
    """No byte has moved yet."""
    if folder := launch.trace_folder():
        with _beside(folder, _BEGUN).open("a") as file:
            file.write(".")
        while _beside(folder, _HOLD).exists():
            _beside(folder, _WAITING).touch()
            time.sleep(0.01)


def count(folder: Path) -> int:
    file = _beside(folder, _BEGUN)
    return file.stat().st_size if file.exists() else 0


def hold_the_next(folder: Path, seconds: float, *, within: float) -> None:
    """Returns once a transfer has begun, or `within` seconds. It ends `seconds` later."""
    _beside(folder, _WAITING).unlink(missing_ok=True)
    _beside(folder, _HOLD).touch()
    deadline = time.monotonic() + within
    while not _beside(folder, _WAITING).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    threading.Timer(seconds, _beside(folder, _HOLD).unlink, [True]).start()


def _beside(folder: Path, name: str) -> Path:
    """Two servers have a trace each, in one parent folder."""
    return folder.with_name(name)
