"""The sweep's cases, and the promises held against its recorded results."""

from itertools import combinations, product

import pytest

from devtools.sweep_page import load_sweeps
from vllm_ascend_patches import InputError
from vllm_ascend_patches.audit.conditions import match
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.sweep.cases import cases
from vllm_ascend_patches.sweep.exposure import facts_of, triggered
from vllm_ascend_patches.sweep.results import FAILURES, Results, problems
from vllm_ascend_patches.verify.models import MODELS

DEFAULT = [each for each in load_catalog().patches.values() if each.evidence == "reproduced"]
SWEEPS = load_sweeps()
each_sweep = pytest.mark.parametrize("sweep", SWEEPS, ids=lambda each: each.release)


def values(launch):
    layout = (launch.dp > 1, launch.tp > 1)
    kind = "w8a8" if launch.w8a8 else launch.dtype
    return launch.model, layout, launch.expert_parallel, launch.soc, launch.eager, kind


def test_each_pair_of_values_meets():
    rows = [values(case.launch) for case in cases(["mixtral", "qwen3_moe"]) if not case.oddity]
    for first, second in combinations(range(len(rows[0])), 2):
        met = {(row[first], row[second]) for row in rows}
        assert met == set(product({a for a, _ in met}, {b for _, b in met}))
    assert [len(set(column)) for column in zip(*rows)] == [2, 4, 2, 2, 2, 3]


def test_cases_have_names_of_their_own():
    names = [case.name for case in cases(MODELS)]
    assert len(set(names)) == len(names)


def test_every_stack_has_a_whole_sweep():
    assert [each.release for each in SWEEPS] == ["0.9.2", "0.10.0", "0.10.1.1", "0.10.2", "0.12.0"]
    for sweep in SWEEPS:
        recorded = [case for case, _ in sweep.runs]
        assert recorded == cases({case.launch.model for case in recorded})


@each_sweep
def test_the_promise_holds(sweep):
    for case, runs in sweep.runs:
        is_triggered = bool(triggered(case.launch, sweep.release, DEFAULT))
        assert not list(problems(runs, triggered=is_triggered)), case.name
    gaps = [runs for _, runs in sweep.runs if runs["patched"]["verdict"] == "not-emulated"]
    assert len(gaps) <= 0.05 * len(sweep.runs)
    assert {"mc2"} <= {
        way for _, runs in sweep.runs for way in runs["patched"].get("exchanges", ())
    }


def test_each_patch_that_a_case_triggers_is_missed_when_left_out():
    met, missed = set(), set()
    for sweep in SWEEPS:
        for case, runs in sweep.runs:
            patches = triggered(case.launch, sweep.release, DEFAULT)
            met.update(patches)
            missed.update(
                each
                for each in patches
                if runs.get(f"without {each}", {}).get("verdict") in FAILURES
            )
    assert met == missed


@each_sweep
def test_audit_agrees_with_what_stock_did(sweep):
    known = [each for each in load_known_faults() if each.evidence != "contract"]
    warned_of_right = []
    for case, runs in sweep.runs:
        facts = facts_of(case.launch, sweep.release)
        warns = triggered(case.launch, sweep.release, DEFAULT) or any(
            match(fault.trigger, facts) for fault in known
        )
        if runs["stock"]["verdict"] == "right":
            warned_of_right.append(bool(warns))
        elif runs["stock"]["verdict"] != "not-emulated":
            assert warns, case.name
    assert sum(warned_of_right) <= 0.05 * len(warned_of_right)


RIGHT = {"verdict": "right", "bits": "a", "collectives": 4}


@pytest.mark.parametrize(
    ("patched", "says"),
    [
        ({"verdict": "hang"}, "hang when patched"),
        ({"verdict": "refused"}, "right on stock"),
        ({**RIGHT, "bits": "b"}, "its answers changed"),
        ({**RIGHT, "collectives": 5}, "more collectives"),
    ],
)
def test_each_breach_is_a_problem(patched, says):
    (problem,) = problems({"stock": RIGHT, "patched": patched}, triggered=False)
    assert says in problem


def test_results_are_read_back(tmp_path):
    Results(tmp_path / "r.json", {"vllm": "1"}).add("a case", "stock", RIGHT)
    assert Results(tmp_path / "r.json", {"vllm": "1"}).of("a case") == {"stock": RIGHT}
    with pytest.raises(InputError, match="holds a sweep of"):
        Results(tmp_path / "r.json", {"vllm": "2"})


@pytest.mark.parametrize("text", ["notes", "[]", '{"schema": 2, "installed": 1, "cases": {}}'])
def test_another_file_is_left_alone(tmp_path, text):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match="holds no sweep"):
        Results(tmp_path / "r.json", {"vllm": "1"})
    assert (tmp_path / "r.json").read_text() == text
