"""Launches that combine features as upstream's tutorials do, so that `audit` can vouch for them.

They run only with the default set: the sweep and the reproducers show what fails without it.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from vllm_ascend_patches.lab.jobs import Job
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep import modes

_FILE = Path(__file__).with_suffix(".yaml")


def jobs(stamps: Stamps) -> list[Job]:
    rows = modes.rows(stamps.release.name, _FILE)
    cases = {row: modes.in_mode(row).but(answer_within=150) for row in rows}  # none should hang
    return [
        Job(" ".join(row.split()), "patched", case, "default", stamps.stamp(case, "default"))
        for row, case in cases.items()
    ]


def problems(job: Job, run: Run) -> Iterator[str]:
    if run.verdict != "right":
        yield f"it was {run.verdict}. {run.detail}"
    elif job.experiment.launch.speculation and run.lacks_drafts:
        yield "it did not both accept and reject drafts"
