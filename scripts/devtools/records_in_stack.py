"""Runs in a stack, on the emulator: renews one file of records. Takes RELEASE PART [ID...]."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from devtools import combinations
from devtools.recorded import Recorded
from vllm_ascend_patches.lab.jobs import renew
from vllm_ascend_patches.lab.reproducers import evidence
from vllm_ascend_patches.lab.sweep.driver import Choice, run_sweep
from vllm_ascend_patches.lab.traffic import cases as traffic
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan


def _renew_reproducers(recorded: Recorded) -> Iterator[str]:
    records = recorded.records["reproducers"]
    renew(recorded.jobs("reproducers"), records)
    for job, claim in evidence(recorded.stamps, recorded.patches):
        run = records.of(job.case)[job.side]
        if problem := claim.problem(run):
            del records.of(job.case)[job.side]  # so that it stays due
            yield f"{job.case}, {job.side}: {problem}, but it was {run.verdict}. {run.detail}"
    records.save()


def _renew_sweep(recorded: Recorded) -> Iterator[str]:
    plan, records = make_plan(Catalog(), find_current(), {}), recorded.records["sweep"]
    report = run_sweep(plan, records.file, Choice(leave_one_out=True))
    yield from (f"no case notices when {patch} is left out" for patch in report.unnoticed)
    for row in report.cases:
        yield from (f"{row.case}: {each}. {row.runs['patched'].detail}" for each in row.problems)


def _renew_patched_only(recorded: Recorded, part: str) -> Iterator[str]:
    records, jobs = recorded.records[part], recorded.jobs(part)
    judge = traffic.problems if part == "traffic" else combinations.problems
    renew(jobs, records)
    for job in jobs:
        if problems := list(judge(job, records.of(job.case)[job.side])):
            del records.of(job.case)[job.side]  # so that it stays due
            yield from (f"{job.case}: {problem}" for problem in problems)
    records.save()


def main(release: str, part: str, *patches: str) -> int:
    renewers = {"reproducers": _renew_reproducers, "sweep": _renew_sweep}
    renew_part = renewers.get(part, lambda recorded: _renew_patched_only(recorded, part))
    problems = list(renew_part(Recorded(Catalog(), release, patches)))
    Recorded(Catalog(), release).drop_what_is_not_current(part)
    for problem in problems:
        print(f"FAILED: {problem}")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
