"""Runs the reproducers of the patches that this installation needs."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Callable, Union

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.privacy import anonymous
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.reproducers import cases_on, claims
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.variables import VARIABLE

Fit = Callable[[Case], Union[Case, str]]  # the case as it can run here, or why it cannot


@dataclass(frozen=True)
class Trial:
    case: str
    detail: str
    run: Run | None = None  # None where it was skipped
    selection: str = ""
    patched: bool = False
    problem: str | None = None  # how the run differs from what the case states

    @property
    def verdict(self) -> str:
        return self.run.verdict if self.run else "skipped"

    def to_json(self) -> dict[str, Any]:
        data = {"case": self.case, "verdict": self.verdict, "detail": self.detail}
        if self.run is None:
            return {**data, "problem": None}
        return {
            **data,
            "selection": self.selection,
            "patched": self.patched,
            "error": self.run.error,
            "exchanges": self.run.exchanges,
            "seconds": round(self.run.seconds, 1),
            "problem": self.problem,
        }


@dataclass(frozen=True)
class Verified:
    id: str
    state: str
    result: str  # "passed", "failed" or "skipped"
    reason: str | None
    runs: Sequence[Trial] = ()
    evidence: str | None = None  # of a patch whose reproducer ran

    @property
    def is_a_finding(self) -> bool:
        return self.result == "failed" or self.state == State.DRIFTED

    def anonymous(self) -> Verified:
        runs = [replace(each, detail=anonymous(each.detail)) for each in self.runs]
        return replace(self, reason=self.reason and anonymous(self.reason), runs=runs)


def verify(decision: Decision, fit: Fit = lambda case: case) -> Verified:
    name, state = decision.patch.id, decision.state.value
    if decision.state is not State.ACTIVE or decision.finding is None:
        return Verified(name, state, "skipped", decision.reason)
    trials: list[Trial] = []
    cases = cases_on(decision.patch, decision.finding.release)
    for number, tiny in enumerate(cases, 1):
        if isinstance(case := fit(tiny), str):
            trials.append(Trial(str(tiny.experiment), case))
        else:
            print(f"{name} [{number}/{len(cases)}] {case.experiment}", file=sys.stderr)
            trials += try_case(name, case, decision.finding.evidence.get("with", ""))
    if trials and not any(each.run for each in trials):
        reasons = dict.fromkeys(each.detail for each in trials)
        return Verified(name, state, "skipped", "; ".join(reasons), trials)
    has_failed = not trials or any(each.problem for each in trials)
    result = "failed" if has_failed else "passed"
    return Verified(name, state, result, None, trials, decision.patch.evidence)


def try_case(patch: str, case: Case, others: str = "") -> Iterator[Trial]:
    from vllm_ascend_patches.lab.runner import run  # imports torch

    for claim in claims(patch, case, others):
        outcome = run(case.experiment, claim.selection)
        record = outcome.record()
        ending = f"{record.verdict} ({record.seconds:.0f} s)"
        print(f"  {VARIABLE}={claim.selection}: {ending}", file=sys.stderr)
        problem = claim.problem(record)
        peer = case.experiment.peer
        # A server describes itself once. The other one of a pair may have a selection of its own.
        workers = outcome.workers[:1] if peer and VARIABLE in peer.variables else outcome.workers
        if any((patch in each["status"]) != claim.patched for each in workers):
            problem = f"expected the patch in {'every' if claim.patched else 'no'} worker"
        name = str(case.experiment)
        yield Trial(name, outcome.detail, record, claim.selection, claim.patched, problem)
