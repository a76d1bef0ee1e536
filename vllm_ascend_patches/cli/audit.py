"""`vllm-ascend-patches audit`"""

from __future__ import annotations

import argparse
import os

from vllm_ascend_patches.audit.command import parse
from vllm_ascend_patches.audit.report import audit
from vllm_ascend_patches.cli.inspection import inspect
from vllm_ascend_patches.cli.output import Report, emit, paragraph, table

_VERDICTS = {
    "fine": "This launch meets no known fault that needs a patch.",
    "covered": "The patches cover every known fault that this launch meets.",
    "unknown": "This launch cannot be judged yet.",
    "exposed": "This launch will not start, or meets a fault that is not covered.",
}


def run(args: argparse.Namespace) -> int:
    command = parse(args.command[1:] if args.command[:1] == ["--"] else args.command)
    plan = inspect(args.path, {**os.environ, **command.variables})
    result = audit(command, args.soc, plan, os.environ)
    report = {
        **result._asdict(),
        "soc": args.soc,
        "faults": [
            {**each._asdict(), "covered": each.status == "covered", "certain": not each.needs}
            for each in result.faults
        ],
        "errors": plan.errors,
    }
    emit(report, args.json, _render)
    return int(result.verdict in ("unknown", "exposed"))


def _render(report: Report) -> None:
    for fault in report["faults"]:
        doubt = "" if fault["certain"] else "unknown; if met, "
        paragraph(f"{fault['id']} ({fault['severity']}): {doubt}{fault['status']}")
        if fault["certain"]:
            rows = [["  symptom", fault["summary"]], ["  met by", fault["because"]]]
            table(rows + [["  remedy", fault["remedy"]]] * bool(fault["remedy"]))
        elif not set(fault["needs"]) <= set(report["needs"]):
            table([["  needs", need] for need in fault["needs"]])
    for error in report["errors"]:
        paragraph(f"error: {error}")
    for need in report["needs"]:
        paragraph(f"needs {need}")
    where = f" (vLLM {report['release']} on {report['soc'].upper()})" if report["release"] else ""
    paragraph(f"{report['verdict']}: {_VERDICTS[report['verdict']]}{where}")
