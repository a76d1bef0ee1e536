"""Finds ranks that wait for each other in collectives of different groups.

A process that has waited for a while posts a notice in an anonymous file of its own, which its
peers read through /proc. That needs no thread and no shared folder, and leaves nothing behind.
"""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Notice:
    """What one process waits for."""

    description: str
    group: str
    # The address of each member of that group, and what to call it.
    members: dict[str, str]
    # How many collectives the process has entered in each of its groups, this one included.
    entered: dict[str, int]


@cache
def _own_file(pid: int) -> int:
    """Keyed by process, so that a fork does not write to its parent's file."""
    return os.memfd_create(f"emulated-npu-{pid}")


def own_address() -> str:
    return f"/proc/{os.getpid()}/fd/{_own_file(os.getpid())}"


def post(notice: Notice) -> None:
    withdraw()
    os.pwrite(_own_file(os.getpid()), json.dumps(asdict(notice)).encode(), 0)


def withdraw() -> None:
    os.ftruncate(_own_file(os.getpid()), 0)


def survey() -> dict[str, Notice | None]:
    """The notice, if any, of this process and of each that it waits for, directly or not."""
    notices: dict[str, Notice | None] = {}
    pending = [own_address()]
    while pending:
        address = pending.pop()
        if address not in notices:
            notices[address] = notice = _read(address)
            pending += notice.members if notice else ()
    return notices


def has_cycle(notices: dict[str, Notice | None]) -> bool:
    """Whether some of them can never go on.

    Old notices raise no false alarm. For a notice in a cycle to be out of date, the next process
    must have gone on earlier, and so on round the cycle.
    """
    stuck = {address: notice for address, notice in notices.items() if notice}
    while True:
        still_stuck = {
            address: notice
            for address, notice in stuck.items()
            if any(_is_behind(stuck[peer], notice) for peer in notice.members if peer in stuck)
        }
        if len(still_stuck) == len(stuck):
            return bool(stuck)
        stuck = still_stuck


def describe(notices: dict[str, Notice | None]) -> list[str]:
    """A line for each process."""
    names = {a: name for n in notices.values() if n for a, name in n.members.items()}
    lines = [
        notice.description if notice else f"{names[address]} is in no collective"
        for address, notice in notices.items()
    ]
    return sorted(lines)


def _is_behind(peer: Notice, waiter: Notice) -> bool:
    # A peer that does not list the group posted its notice before the group was made.
    return peer.entered.get(waiter.group, 0) < waiter.entered[waiter.group]


def _read(address: str) -> Notice | None:
    try:
        return Notice(**json.loads(Path(address).read_bytes()))
    except (OSError, ValueError):  # Gone, not waiting, or in the middle of posting.
        return None
