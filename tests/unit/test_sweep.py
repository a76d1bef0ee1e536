"""The sweep's cases, and the promises held against its recorded results."""

from dataclasses import replace
from itertools import combinations, product

import pytest

from devtools.recorded import Recorded
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.lab.models import MODELS
from vllm_ascend_patches.lab.published import CONFIGS
from vllm_ascend_patches.lab.records import FAILURES, Run
from vllm_ascend_patches.lab.sweep.cases import cases
from vllm_ascend_patches.lab.sweep.promises import problems
from vllm_ascend_patches.launch.triggers import match
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()
RECORDED = {release: Recorded(CATALOG, release) for release in CATALOG.releases}
each_sweep = pytest.mark.parametrize("recorded", RECORDED.values(), ids=RECORDED)


def rows(recorded):
    """Each case, its runs, and the default patches that it triggers and can show."""
    return [
        (case, recorded.records["sweep"].of(case.name), recorded.stamps.visible(case.experiment))
        for case in recorded.sweep_cases()
    ]


def values(launch):
    layout = (launch.dp > 1, launch.tp > 1)
    kind = "w8a8" if launch.quantized else launch.dtype
    return launch.model, layout, launch.expert_parallel, launch.soc, launch.eager, kind


def test_each_pair_of_values_meets():
    usual = [case for case in cases(["mixtral", "qwen3_moe"]) if not case.unusual]
    table = [values(case.experiment.launch) for case in usual]
    for first, second in combinations(range(len(table[0])), 2):
        met = {(row[first], row[second]) for row in table}
        assert met == set(product({a for a, _ in met}, {b for _, b in met}))
    assert [len(set(column)) for column in zip(*table)] == [2, 4, 2, 2, 2, 3]


def test_cases_have_names_of_their_own():
    names = [case.name for case in cases(MODELS, CONFIGS)]
    assert len(set(names)) == len(names)


@each_sweep
def test_the_promise_holds_in_current_records(recorded):
    assert not recorded.stale("sweep")
    for case, runs, triggers in rows(recorded):
        assert not list(problems(runs, triggered=bool(triggers))), case.name
    patched = [runs["patched"] for _, runs, _ in rows(recorded)]
    assert sum(run.verdict == "not-emulated" for run in patched) <= 0.05 * len(patched)
    assert any("mc2" in run.exchanges for run in patched)


def test_each_patch_that_a_case_triggers_is_missed_when_left_out():
    triggered, missed = set(), set()
    for recorded in RECORDED.values():
        for case, runs, triggers in rows(recorded):
            triggered.update(() if case.mode else triggers)
            failed = [side for side, run in runs.items() if run.verdict in FAILURES]
            missed.update(each for each in triggers if f"without {each}" in failed)
    assert triggered == missed


@each_sweep
def test_audit_agrees_with_the_unpatched_runs(recorded):
    known = [each for each in load_known_faults() if each.evidence != "contract"]
    warned_of_right = []
    for case, runs, triggers in rows(recorded):
        launch = replace(case.experiment.launch, release=recorded.release.name)
        warns = triggers or any(match(fault.trigger, launch, requests=()) for fault in known)
        if runs["stock"].verdict == "right":
            # A mode's faults depend on the load, as on a prompt of two tokens. One run has not all.
            warned_of_right += [] if case.mode else [bool(warns)]
        elif runs["stock"].verdict != "not-emulated":  # a `reported` fault may show too
            assert warns or recorded.stamps.triggered(case.experiment), case.name
    assert sum(warned_of_right) <= 0.05 * len(warned_of_right)


RIGHT = Run("right", bits="a", collectives=4)


@pytest.mark.parametrize(
    ("patched", "says"),
    [
        (Run("hang"), "hang when patched"),
        (Run("refused"), "right unpatched"),
        (replace(RIGHT, bits="b"), "its answers changed"),
        (replace(RIGHT, collectives=5), "more collectives"),
    ],
)
def test_each_breach_is_a_problem(patched, says):
    (problem,) = problems({"stock": RIGHT, "patched": patched}, triggered=False)
    assert says in problem
