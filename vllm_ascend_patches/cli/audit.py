"""`vllm-ascend-patches audit`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from vllm_ascend_patches.audit.report import VERDICTS, Audit, audit
from vllm_ascend_patches.cli.arguments import servers_in
from vllm_ascend_patches.cli.output import emit_servers, paragraph, table
from vllm_ascend_patches.launch.requests import in_words

_MEANINGS = {
    "fine": "no known fault",
    "covered": "the patches cover every known fault that it triggers",
    "unknown": "this launch cannot be judged yet",
    "exposed": "this launch will not start, or triggers a fault that is not covered",
}


def run(args: argparse.Namespace) -> int:
    results: Sequence[tuple[int, Audit]] = [
        (server.line, audit(server.launch, server.plan)) for server in servers_in(args)
    ]
    worst = emit_servers(results, VERDICTS, args.json, _render)
    has_unchecked = any(result.unchecked for _, result in results)
    return int(worst in ("unknown", "exposed") or (args.strict and has_unchecked))


def _render(result: Audit) -> None:
    table([[name, text] for name, text in vars(result.understood).items()])
    print()
    # Nearly every launch has these, so each gets one line.
    of_requests = [each for each in result.faults if each.requests and each.status == "covered"]
    if of_requests:
        paragraph("Covered, and set off only by requests with:")
        table([[f"  {each.id}", in_words(each.requests)] for each in of_requests])
    for fault in (each for each in result.faults if each not in of_requests):
        doubt = "unknown; if triggered, " if fault.needs else ""
        paragraph(f"{fault.id} ({fault.severity}): {doubt}{fault.status}")
        if not fault.needs:
            rows = [["  symptom", fault.summary], ["  trigger", fault.because]]
            table([*rows, ["  remedy", fault.remedy]] if fault.remedy else rows)
        elif not set(fault.needs) <= set(result.needs):
            table([["  needs", need] for need in fault.needs])
    for kind, lines in {
        "unchecked:": result.unchecked,
        "warning:": result.warnings,
        "error:": result.errors,
        "needs": result.needs,
    }.items():
        for line in lines:
            paragraph(f"{kind} {line}")
    unchecked = f"; {len(result.unchecked)} unchecked" if result.unchecked else ""
    if of_requests and result.verdict == "fine":
        unchecked += f"; the patches cover {len(of_requests)} that only certain requests set off"
    where = f" (vLLM {result.release} on {result.soc.upper()})" if result.release else ""
    paragraph(f"{result.verdict}: {_MEANINGS[result.verdict]}{unchecked}{where}")
