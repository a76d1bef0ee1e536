"""`vllm-ascend-patches list`"""

from __future__ import annotations

import argparse

from vllm_ascend_patches.cli.inspection import describe, inspect
from vllm_ascend_patches.cli.output import Report, emit, paragraph, table
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.matrix import off_pin


def run(args: argparse.Namespace) -> int:
    plan = inspect(args.path)
    shown = [each for each in plan.decisions.values() if args.all or not each.state.needless]
    versions = plan.installation.versions
    notices = [
        f"{name} is not installed, so no patch applies." for name in plan.installation.missing
    ]
    if not shown and not notices:
        notices.append("This installation needs no patch; --all says why.")
    report = {
        "installed": {name: versions.get(name) for name in ("vllm", "vllm-ascend")},
        "digest": plan.digest(),
        "patches": sorted(map(describe, shown), key=lambda each: each["id"]),
        "notices": notices + plan.notices,
        "warnings": (off_pin(versions, plan.release) if plan.release else []) + plan.warnings,
        "errors": plan.errors,
    }
    emit(report, args.json, _render)
    return int(bool(plan.errors or plan.mispaired or plan.having(State.DRIFTED)))


def _render(report: Report) -> None:
    found = [f"{name} {version}" for name, version in report["installed"].items() if version]
    if found:
        paragraph(f"{', '.join(found)} (plan {report['digest']})")
        print()
    if report["patches"]:
        rows = [[each["id"], each["state"], each["reason"]] for each in report["patches"]]
        table(rows, header=["PATCH", "STATE", "REASON"])
    for kind in ("notice", "warning", "error"):
        for message in report[f"{kind}s"]:
            paragraph(f"{kind}: {message}")
