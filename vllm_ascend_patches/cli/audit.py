"""`vllm-ascend-patches audit`"""

from __future__ import annotations

import argparse
import os

from vllm_ascend_patches.audit.report import Audit, audit
from vllm_ascend_patches.cli.arguments import plan_for
from vllm_ascend_patches.cli.output import emit, paragraph, table
from vllm_ascend_patches.launch.command import parse

_VERDICTS = {
    "fine": "This launch triggers no known fault that needs a patch.",
    "covered": "The patches cover every known fault that this launch triggers.",
    "unknown": "This launch cannot be judged yet.",
    "exposed": "This launch will not start, or triggers a fault that is not covered.",
}


def run(args: argparse.Namespace) -> int:
    words = args.command[1:] if args.command[:1] == ["--"] else args.command
    launch = parse(words, args.soc, os.environ)
    result = audit(launch, plan_for(args, launch.variables))
    emit(result, args.json, _render)
    return int(result.verdict in ("unknown", "exposed"))


def _render(result: Audit) -> None:
    for fault in result.faults:
        doubt = "unknown; if triggered, " if fault.needs else ""
        paragraph(f"{fault.id} ({fault.severity}): {doubt}{fault.status}")
        if not fault.needs:
            rows = [["  symptom", fault.summary], ["  trigger", fault.because]]
            table([*rows, ["  remedy", fault.remedy]] if fault.remedy else rows)
        elif not set(fault.needs) <= set(result.needs):
            table([["  needs", need] for need in fault.needs])
    for error in result.errors:
        paragraph(f"error: {error}")
    for need in result.needs:
        paragraph(f"needs {need}")
    where = f" (vLLM {result.release} on {result.soc.upper()})" if result.release else ""
    paragraph(f"{result.verdict}: {_VERDICTS[result.verdict]}{where}")
