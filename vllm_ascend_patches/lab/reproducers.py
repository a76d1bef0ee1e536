"""Red, then green: a case must fail unpatched for its stated reason, and pass when patched."""

from __future__ import annotations

import importlib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.jobs import Job
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.plan.matrix import in_range


class Claim(NamedTuple):
    """How a case ends under one selection."""

    selection: str
    patched: bool
    verdict: str
    saying: str = ""
    exchange: str | None = None

    def problem(self, run: Run) -> str | None:
        if run.verdict != self.verdict:
            return f"expected {self.verdict}"
        if not re.search(self.saying, run.detail):
            return f"expected a message like {self.saying!r}"
        if self.exchange and run.bits and self.exchange not in run.exchanges:
            return f"expected a step on {self.exchange}"
        if self.verdict == "right" and "checked" in run.drafts and run.lacks_drafts:
            return "expected some drafts to be accepted, and some rejected"
        return None


def all_cases(patch: Manifest) -> list[Case]:
    module = importlib.import_module(f"vllm_ascend_patches.patches.{patch.folder.name}.reproducer")
    return list(module.CASES)


def cases_on(patch: Manifest, release: str) -> list[Case]:
    return [case for case in all_cases(patch) if in_range(release, case.releases)]


def claims(patch: str, case: Case, others: str = "") -> list[Claim]:
    """Unpatched; with only the patch and what it requires; and with the default set.

    `others` are patches that the launch needs on this release, for faults of their own.
    """
    unpatched = f"-{patch}" if case.masked else others or "none"
    alone = f"{others},{patch}" if others else patch
    selections = [alone, f"default,{patch}"] if case.alone else [f"default,{patch}"]
    verdict = "refused" if case.refused_saying else "right"
    return [
        Claim(unpatched, False, case.fails_as, case.saying, case.exchange),
        *(Claim(each, True, verdict, case.refused_saying, case.exchange) for each in selections),
    ]


def evidence(stamps: Stamps, patches: Collection[str] = ()) -> Iterator[tuple[Job, Claim]]:
    """The runs that a release's verdicts rest on: all, or those of `patches`."""
    release = stamps.release.name
    for name, finding in stamps.catalog.findings(release).patches.items():
        if patches and name not in patches:
            continue
        for number, case in enumerate(all_cases(stamps.catalog.patches[name]), 1):
            if finding.verdict == "faulty":
                others = finding.evidence.get("with", "")
                due = claims(name, case, others) if in_range(release, case.releases) else []
            elif finding.evidence.get("run") == number:
                due = [Claim(finding.evidence.get("with", "none"), False, "right")]
            else:
                due = []
            for claim in due:
                title = f"{name} {number}: {case.experiment}"
                stamp = stamps.stamp(case.experiment, claim.selection, also=[name])
                yield Job(title, claim.selection, case.experiment, claim.selection, stamp), claim
