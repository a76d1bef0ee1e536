"""Prints what `verify` has found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from vllm_ascend_patches.cli.output import paragraph, table
from vllm_ascend_patches.lab.device.report import DeviceReport
from vllm_ascend_patches.lab.records import VERDICTS
from vllm_ascend_patches.lab.sweep.driver import SweepReport
from vllm_ascend_patches.lab.sweep.sides import BOTH
from vllm_ascend_patches.lab.verification import Trial, Verified

_NO_NPU = "These runs were emulated on the CPU. Nothing ran on an NPU."


def reproducers(patches: Sequence[Verified], *, emulated: bool) -> None:
    for patch in patches:
        because = f" ({patch.state}: {patch.reason})" if patch.reason else ""
        paragraph(f"{patch.id}: {patch.result}{because}")
        if patch.evidence == "reported":
            paragraph("  Upstream saw this fault on hardware. These runs show its cause.")
        for trial in patch.runs:
            _trial(patch.id, trial)
    if not patches:
        paragraph("This installation needs no patch, so there is nothing to verify.")
    if emulated and any(patch.runs for patch in patches):
        paragraph(_NO_NPU)


def _trial(patch: str, trial: Trial) -> None:
    if trial.run is None:
        paragraph(f"  {trial.case}: skipped, as it {trial.detail}")
        return
    if not trial.patched:
        paragraph(f"  {trial.case}")
    labels = {"none": "stock", f"-{patch}": "without", patch: "patched"}
    notes = [trial.detail, *trial.run.exchanges]
    if trial.problem:
        notes.append(f"FAILED: {trial.problem}")
    label = labels.get(trial.selection, "default")
    table([[f"    {label:7}", f"{trial.verdict:12}", "; ".join(notes)]])


def sweep(report: SweepReport) -> None:
    rows = [
        [row.case, *(row.runs[side].verdict for side in BOTH), "; ".join(row.problems)]
        for row in report.cases
    ]
    table(rows, header=["CASE", "STOCK", "PATCHED", "PROBLEM"])
    print()
    for side in BOTH:
        counts = Counter(row.runs[side].verdict for row in report.cases)
        paragraph(f"{side}: " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS if counts[v]))
    for patch in report.unnoticed:
        paragraph(f"FAILED: no case notices when {patch} is left out.")
    for patch in report.overlapped:
        paragraph(f"No case misses {patch}, as another patch fixes the same. Alone it works.")
    paragraph(f"Not checked, as transformers has no model: {', '.join(report.not_checked)}.")
    paragraph(_NO_NPU)


def devices(report: DeviceReport) -> None:
    table([[each.case, each.verdict, each.detail] for each in report.launches])
    rows = [
        [each.name, each.result, each.problem or (f"{each.error:.2g}" if each.calls else "")]
        for each in report.operators
    ]
    table(rows, header=["OPERATOR", "RESULT", "RELATIVE ERROR"])
    reproducers(report.patches, emulated=report.emulated)
    if not report.emulated:
        paragraph(f"These runs were made on {report.devices.name}.")
