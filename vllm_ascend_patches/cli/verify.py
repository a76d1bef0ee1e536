"""`vllm-ascend-patches verify`"""

from __future__ import annotations

import argparse
import math
import os
import sys
import time
from collections.abc import Iterator

from vllm_ascend_patches.cli.emulate import become
from vllm_ascend_patches.cli.output import Report, emit, paragraph, table
from vllm_ascend_patches.emulator.launch import SOC_VARIABLE
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.plan.selection import STRICT_VARIABLE, VARIABLE, find_id


def run(args: argparse.Namespace) -> int:
    plan = make_plan(load_catalog(), find_current(), {VARIABLE: "all"})
    ids = dict.fromkeys(find_id(typed, plan.decisions) for typed in args.ids)
    if plan.installation.missing:
        raise InputError(
            f"verify runs the installed {' and '.join(plan.installation.missing)}, and finds none. "
            "Run it in the server's image, or in a stack that scripts/stack has built."
        )
    needed = [each for each in plan.decisions.values() if not each.state.needless]
    decisions = [plan.decisions[name] for name in ids] or needed
    if SOC_VARIABLE not in os.environ and any(each.state is State.ACTIVE for each in decisions):
        flags = ["--json"] if args.json else []
        become([sys.executable, "-m", "vllm_ascend_patches", "verify", *flags, *ids], "a2")

    # Each run sets its own selection, and vLLM's log goes to stdout, where the report belongs.
    for variable in (STRICT_VARIABLE, "VLLM_PLUGINS"):
        os.environ.pop(variable, None)
    stdout = os.dup(1)
    os.dup2(2, 1)
    results = [_verify(decision) for decision in decisions]
    sys.stdout.flush()
    os.dup2(stdout, 1)
    emit({"emulated": True, "patches": results}, args.json, _render)
    return int(any(each["result"] == "failed" or each["state"] == "drifted" for each in results))


def _verify(decision: Decision) -> Report:
    report = {"id": decision.patch.id, "state": decision.state.value}
    if decision.state is not State.ACTIVE:
        return {**report, "result": "skipped", "reason": decision.reason, "runs": []}
    runs = list(_runs(decision))
    failed = not runs or any(each["problem"] for each in runs)
    return {**report, "result": "failed" if failed else "passed", "reason": None, "runs": runs}


def _runs(decision: Decision) -> Iterator[Report]:
    name = decision.patch.id
    print(f"{name}: loading vLLM", file=sys.stderr)
    from vllm_ascend_patches.verify.reproduce import cases_for, try_case

    cases = cases_for(decision)
    for number, case in enumerate(cases, 1):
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


def _render(report: Report) -> None:
    for patch in report["patches"]:
        because = f", as it is {patch['state']}: {patch['reason']}" if patch["reason"] else ""
        paragraph(f"{patch['id']}: {patch['result']}{because}")
        for run in patch["runs"]:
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
    if any(patch["runs"] for patch in report["patches"]):
        paragraph("These runs were emulated on the CPU. Nothing ran on an NPU.")
