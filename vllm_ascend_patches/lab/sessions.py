"""Ends a process that we started in a session of its own, with all that it started."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

SHOW_STACKS = signal.SIGWINCH  # a process that has no handler ignores it


def _members(session: int) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(pid) == session and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(psutil.Process(pid))
    return found


def killed_members(session: int) -> Iterator[tuple[int, str]]:
    """For each that a signal has ended unnoticed: its parent, and a sentence about it."""
    for pid in psutil.pids():
        with contextlib.suppress(OSError):
            if os.getsid(pid) == session:
                name, _, fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")
                state, parent, *_, status = fields.split()
                ending = os.WTERMSIG(int(status))
                if state == "Z" and ending not in (0, signal.SIGTERM):  # vLLM itself sends that
                    yield int(parent), f"process {name}) was ended by {signal.Signals(ending).name}"


def show_stacks(session: int) -> None:
    for member in _members(session):
        with contextlib.suppress(psutil.Error):
            member.send_signal(SHOW_STACKS)
        time.sleep(0.05)  # one at a time, as they share a log


def end_session(session: int) -> None:
    """Hung ranks ignore anything gentler than SIGKILL. The caller itself is spared."""
    started = time.monotonic()
    while members := [each for each in _members(session) if each.pid != os.getpid()]:
        waited = time.monotonic() - started
        if waited > 30:
            raise TimeoutError(f"These processes do not end: {[each.pid for each in members]}")
        for member in members:
            with contextlib.suppress(psutil.Error):
                # Python's tracker frees the others' shared memory and then ends by itself.
                if waited > 3 or "resource_tracker" not in " ".join(member.cmdline()):
                    member.kill()
        time.sleep(0.02)
