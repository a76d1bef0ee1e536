"""Runs cases on both sides, less what a results file already holds."""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping, Sequence

from vllm_ascend_patches.plan.files import digest
from vllm_ascend_patches.sweep.cases import SweepCase
from vllm_ascend_patches.sweep.measure import measure
from vllm_ascend_patches.sweep.results import Results
from vllm_ascend_patches.verify.case import Launch


def sweep(
    cases: Sequence[SweepCase], sides: Mapping[str, tuple[str, str]], results: Results
) -> None:
    """`sides` has, by name, a selection and the digest of its plan."""
    due = [
        (case, side)
        for case in cases
        for side, (_, plan) in sides.items()
        if results.of(case.name).get(side, {}).get("of") != _stamp(case.launch, plan)
    ]
    started = time.monotonic()
    for number, (case, side) in enumerate(due, 1):
        selection, plan = sides[side]
        before = time.monotonic()
        run = measure(case.launch, selection)
        seconds = round(time.monotonic() - before)
        results.add(case.name, side, {**run, "seconds": seconds, "of": _stamp(case.launch, plan)})
        left = (time.monotonic() - started) / number * (len(due) - number) / 60
        print(
            f"[{number}/{len(due)}, {left:.0f} min left] {case.name}, {side}: {run['verdict']}",
            file=sys.stderr,
        )


def _stamp(launch: Launch, plan: str) -> str:
    """A run counts only while its launch and the fixes stay as they were."""
    return digest(f"{launch!r}{plan}".encode())[:8]
