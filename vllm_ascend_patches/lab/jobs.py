"""Runs what a file of records lacks, or has with an old stamp."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.lab.records import Records


class Job(NamedTuple):
    case: str
    side: str
    experiment: Experiment
    selection: str  # the value of VLLM_ASCEND_PATCHES
    stamp: str


def stale(jobs: Iterable[Job], records: Records) -> list[Job]:
    return [
        job
        for job in jobs
        if job.side not in records.of(job.case) or records.of(job.case)[job.side].stamp != job.stamp
    ]


def renew(jobs: Iterable[Job], records: Records) -> list[Job]:
    """Saves after each run, so that an interrupted call loses one at most. Returns what it ran."""
    due, started = stale(jobs, records), time.monotonic()
    for number, job in enumerate(due, 1):
        from vllm_ascend_patches.lab.runner import run  # imports torch

        record = run(job.experiment, job.selection).record()
        records.of(job.case)[job.side] = replace(record, stamp=job.stamp)
        records.save()
        left = (time.monotonic() - started) / number * (len(due) - number) / 60
        progress = f"[{number}/{len(due)}, {left:.0f} min left]"
        print(f"{progress} {job.case}, {job.side}: {record.verdict}", file=sys.stderr, flush=True)
    return due
