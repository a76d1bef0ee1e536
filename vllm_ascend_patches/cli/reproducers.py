"""Runs a patch's reproducer for `verify`, and reports on it."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Callable, Union

from vllm_ascend_patches.cli.output import Report, paragraph, table
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.variables import VARIABLE
from vllm_ascend_patches.verify.case import Case

Fit = Callable[[Case], Union[Case, str]]  # the case as it can run here, or why it cannot


def verify(decision: Decision, fit: Fit = lambda case: case) -> Report:
    report = {"id": decision.patch.id, "state": decision.state.value}
    if decision.state is not State.ACTIVE:
        return {**report, "result": "skipped", "reason": decision.reason, "runs": []}
    runs = list(_runs(decision, fit))
    failed = not runs or any(each["problem"] for each in runs)
    if runs and all(each["verdict"] == "skipped" for each in runs):
        reason = "; ".join({each["detail"]: 0 for each in runs})
        return {**report, "result": "skipped", "reason": reason, "runs": runs}
    return {**report, "result": "failed" if failed else "passed", "reason": None, "runs": runs}


def any_failed(patches: Sequence[Report]) -> bool:
    return any(each["result"] == "failed" or each["state"] == "drifted" for each in patches)


def _runs(decision: Decision, fit: Fit) -> Iterator[Report]:
    name = decision.patch.id
    print(f"{name}: loading vLLM", file=sys.stderr)
    from vllm_ascend_patches.verify.reproduce import cases_for, try_case

    cases = cases_for(decision)
    for number, tiny in enumerate(cases, 1):
        if isinstance(case := fit(tiny), str):
            yield {"case": str(tiny.launch), "verdict": "skipped", "detail": case, "problem": None}
            continue
        print(f"{name} [{number}/{len(cases)}] {case.launch}", file=sys.stderr)
        started = time.monotonic()
        for selection, patched, outcome, problem in try_case(name, case):
            seconds, started = time.monotonic() - started, time.monotonic()
            print(f"  {VARIABLE}={selection}: {outcome.verdict} ({seconds:.0f} s)", file=sys.stderr)
            score = outcome.score
            yield {
                "case": str(case.launch),
                "selection": selection,
                "patched": patched,
                "verdict": outcome.verdict,
                "detail": outcome.detail,
                "error": score.error if score and math.isfinite(score.error) else None,
                "exchanges": sorted(outcome.exchanges),
                "seconds": round(seconds, 1),
                "problem": problem,
            }


def render(report: Report) -> None:
    for patch in report["patches"]:
        because = f" ({patch['state']}: {patch['reason']})" if patch["reason"] else ""
        paragraph(f"{patch['id']}: {patch['result']}{because}")
        for run in patch["runs"]:
            if run["verdict"] == "skipped":
                paragraph(f"  {run['case']}: skipped, as it {run['detail']}")
                continue
            if not run["patched"]:
                paragraph(f"  {run['case']}")
            labels = {"none": "stock", f"-{patch['id']}": "without", patch["id"]: "patched"}
            label = labels.get(run["selection"], "default")
            notes = [
                run["detail"],
                *run["exchanges"],
                run["problem"] and f"FAILED: {run['problem']}",
            ]
            table([[f"    {label:7}", f"{run['verdict']:12}", "; ".join(filter(None, notes))]])
    if not report["patches"]:
        paragraph("This installation needs no patch, so there is nothing to verify.")
    if report["emulated"] and any(patch["runs"] for patch in report["patches"]):
        paragraph("These runs were emulated on the CPU. Nothing ran on an NPU.")
