"""`vllm-ascend-patches verify --sweep`"""

from __future__ import annotations

import argparse
import random
import re
from collections import Counter
from collections.abc import Sequence

from vllm_ascend_patches.cli.output import Report, emit, paragraph, stdout_as_stderr, table
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import Installation, find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.sweep import architectures
from vllm_ascend_patches.sweep.cases import SweepCase, cases
from vllm_ascend_patches.sweep.driver import Side, renew_if_bits_differ, repeat_until_alike, sweep
from vllm_ascend_patches.sweep.exposure import triggered
from vllm_ascend_patches.sweep.results import FAILURES, VERDICTS, Results, problems
from vllm_ascend_patches.variables import VARIABLE


def run(args: argparse.Namespace) -> int:
    installation = find_current()
    plan = make_plan(load_catalog(), installation, {})
    if plan.release is None:
        raise InputError("The sweep needs a vLLM and vllm-ascend of the matrix. See `matrix`.")
    installed = {name: installation.versions[name] for name in ("vllm", "vllm-ascend")}
    results = Results(args.results, installed)
    with stdout_as_stderr():
        found = architectures.find(installation)
        results.data["not_checked"] = found.not_checked
        chosen = _choose(cases(found.models), args)
        sides = [_side("stock", "none", installation), _side("patched", "default", installation)]
        fresh = sweep([(case, side) for case in chosen for side in sides], results)
        active = [each.patch for each in plan.having(State.ACTIVE)]
        triggers = {case.name: triggered(case.launch, plan.release.name, active) for case in chosen}
        for case in (each for each in chosen if not triggers[each.name]):
            renew_if_bits_differ(case, sides, results, fresh)
            if case.launch.pp > 1:
                repeat_until_alike(case, sides, results)
        idle = _leave_one_out(chosen if args.leave_one_out else [], triggers, results)
    results.save()
    rows = [
        {
            "case": name,
            **results.of(name),
            "triggers": patches,
            "problems": list(problems(results.of(name), triggered=bool(patches))),
        }
        for name, patches in triggers.items()
    ]
    report = {"emulated": True, "installed": installed, "cases": rows, **idle}
    emit({**report, "not_checked": found.not_checked}, args.json, _render)
    return int(bool(idle["unnoticed"]) or any(row["problems"] for row in rows))


def _side(name: str, selection: str, installation: Installation) -> Side:
    plan = make_plan(load_catalog(), installation, {VARIABLE: selection})
    return Side(name, selection, plan.digest())


def _choose(every: Sequence[SweepCase], args: argparse.Namespace) -> list[SweepCase]:
    try:
        patterns = [re.compile(text, re.I) for text in args.filter or ()]
    except re.error as error:
        raise InputError(
            f"--filter {error.pattern!r} is no regular expression: {error}."
        ) from error
    chosen = [case for case in every if all(each.search(case.name) for each in patterns)]
    if not chosen:
        raise InputError(f"--filter leaves no case. They have names such as {every[-1].name!r}.")
    if args.sample is not None and args.sample < len(chosen):
        return random.Random(args.seed).sample(chosen, args.sample)
    return chosen


def _leave_one_out(
    chosen: Sequence[SweepCase], triggers: dict[str, list[str]], results: Results
) -> dict[str, list[str]]:
    """The patches that no case misses. An overlapped one mends by itself what another mends too."""
    found: dict[str, list[str]] = {"unnoticed": [], "overlapped": []}
    failing = [case for case in chosen if results.of(case.name)["stock"]["verdict"] in FAILURES]
    # A case that meets the fewest triggers is the likeliest to tell.
    failing.sort(key=lambda case: (len(triggers[case.name]), case.launch.ranks))

    def ends_as(verdicts: Sequence[str], case: SweepCase, side: Side) -> bool:
        sweep([(case, side)], results)
        return results.of(case.name)[side.name]["verdict"] in verdicts

    for patch in sorted({patch for case in chosen for patch in triggers[case.name]}):
        meeting = [case for case in failing if patch in triggers[case.name]]
        without = _side(f"without {patch}", f"-{patch}", find_current())
        if not any(ends_as(FAILURES, case, without) for case in meeting):
            alone = _side(f"only {patch}", patch, find_current())
            mends = any(ends_as(["right"], case, alone) for case in meeting)
            found["overlapped" if mends else "unnoticed"].append(patch)
    return found


def _render(report: Report) -> None:
    rows = report["cases"]
    sides = ("stock", "patched")
    table(
        [
            [r["case"], *(r[side]["verdict"] for side in sides), "; ".join(r["problems"])]
            for r in rows
        ],
        header=["CASE", "STOCK", "PATCHED", "PROBLEM"],
    )
    print()
    for side in sides:
        counts = Counter(row[side]["verdict"] for row in rows)
        paragraph(f"{side}: " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS if counts[v]))
    for patch in report["unnoticed"]:
        paragraph(f"FAILED: no case notices when {patch} is left out.")
    for patch in report["overlapped"]:
        paragraph(f"No case misses {patch}, as another patch mends the same. Alone it works.")
    paragraph(f"Not checked, as transformers has no model: {', '.join(report['not_checked'])}.")
    paragraph("These runs were emulated on the CPU. Nothing ran on an NPU.")
