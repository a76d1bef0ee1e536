"""Runs cases, less what a results file already holds."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

from vllm_ascend_patches.plan.files import digest
from vllm_ascend_patches.sweep.cases import SweepCase
from vllm_ascend_patches.sweep.measure import measure
from vllm_ascend_patches.sweep.results import Results
from vllm_ascend_patches.verify.case import Launch


class Side(NamedTuple):
    name: str  # "stock", "patched" or "without ID"
    selection: str
    plan: str  # its digest


def sweep(runs: Sequence[tuple[SweepCase, Side]], results: Results) -> set[tuple[str, str]]:
    """Returns the case and the side, by name, of each run that it made."""
    due = [
        (case, side)
        for case, side in runs
        if results.of(case.name).get(side.name, {}).get("of") != _stamp(case.launch, side.plan)
    ]
    started = time.monotonic()
    for number, (case, side) in enumerate(due, 1):
        before = time.monotonic()
        run = measure(case.launch, side.selection)
        run.update(seconds=round(time.monotonic() - before), of=_stamp(case.launch, side.plan))
        results.add(case.name, side.name, run)
        left = (time.monotonic() - started) / number * (len(due) - number) / 60
        progress = f"[{number}/{len(due)}, {left:.0f} min left]"
        print(f"{progress} {case.name}, {side.name}: {run['verdict']}", file=sys.stderr)
    return {(case.name, side.name) for case, side in due}


def renew_if_bits_differ(
    case: SweepCase, sides: Sequence[Side], results: Results, fresh: set[tuple[str, str]]
) -> None:
    """An earlier sweep may have run on another kind of CPU, which rounds differently."""
    runs = results.of(case.name)
    if len({runs[side.name].get("bits") for side in sides} - {None}) > 1:
        earlier = [side for side in sides if (case.name, side.name) not in fresh]
        for side in earlier:
            del runs[side.name]
        sweep([(case, side) for side in earlier], results)


def repeat_until_alike(case: SweepCase, sides: Sequence[Side], results: Results) -> None:
    """A pipeline's engine may take more steps, as it schedules while others are in flight.

    A collective that a patch adds would show in every try.
    """
    for _ in range(5):
        runs = results.of(case.name)
        if len({runs[side.name].get("collectives") for side in sides}) == 1:
            return
        longer = max(sides, key=lambda side: runs[side.name].get("collectives", 0))
        del runs[longer.name]
        sweep([(case, longer)], results)


def _stamp(launch: Launch, plan: str) -> str:
    """A run counts only while its launch and the fixes stay as they were."""
    return digest(f"{launch!r}{plan}".encode())[:8]
