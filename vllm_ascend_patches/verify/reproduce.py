"""Red, then green: a case must fail on stock for its stated reason, and pass when patched."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import Decision
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.variables import VARIABLE
from vllm_ascend_patches.verify.case import Case
from vllm_ascend_patches.verify.outcome import Outcome
from vllm_ascend_patches.verify.runner import run


class Trial(NamedTuple):
    selection: str
    patched: bool
    outcome: Outcome
    problem: str | None  # how the outcome differs from what the case states


def cases_for(decision: Decision) -> list[Case]:
    """The reproducer's cases for the source that is installed."""
    module = f"vllm_ascend_patches.patches.{decision.patch.folder.name}.reproducer"
    matrix = load_catalog().releases
    ascend = matrix[decision.release or ""].pins["vllm-ascend"]
    alike = {name for name, release in matrix.items() if release.pins["vllm-ascend"] == ascend}
    cases = importlib.import_module(module).CASES
    return [case for case in cases if alike.intersection(case.releases or alike)]


def _patched_selections(patch_id: str) -> list[str]:
    """The patch with what it requires, and the default set where that is more."""
    catalog, installation = load_catalog(), find_current()
    distinct: dict[str, str] = {}
    for selection in (patch_id, f"default,{patch_id}"):
        plan = make_plan(catalog, installation, {VARIABLE: selection})
        distinct.setdefault(plan.digest(), selection)
    return list(distinct.values())


def try_case(patch_id: str, case: Case) -> Iterator[Trial]:
    unpatched = f"-{patch_id}" if case.hidden else "none"
    outcome = run(case.launch, unpatched)
    yield Trial(unpatched, False, outcome, _problem(case, outcome, case.fails_as, case.saying))
    # Alone, the patch of a hidden fault leaves the one that hides it.
    for selection in _patched_selections(patch_id)[-1 if case.hidden else 0 :]:
        outcome = run(case.launch, selection)
        verdict = "crash" if case.refused_saying else "right"
        problem = _problem(case, outcome, verdict, case.refused_saying)
        if any(worker["status"].get(patch_id) != "applied" for worker in outcome.workers):
            problem = "expected the patch in every worker"
        yield Trial(selection, True, outcome, problem)


def _problem(case: Case, outcome: Outcome, verdict: str, saying: str) -> str | None:
    if outcome.verdict != verdict:
        return f"expected {verdict}"
    if not re.search(saying, outcome.detail):
        return f"expected a message like {saying!r}"
    if case.exchange and outcome.answers and case.exchange not in outcome.exchanges:
        return f"expected a step on {case.exchange}"
    return None
