"""Red, then green, for every case of every patch that this stack needs."""

import pytest

from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.verify.reproduce import cases_for, try_case

NEEDED = make_plan(load_catalog(), find_current(), {"VLLM_ASCEND_PATCHES": "all"}).having(
    State.ACTIVE
)


@pytest.mark.parametrize(
    ("patch_id", "case"),
    [
        pytest.param(
            each.patch.id,
            case,
            id=f"{each.patch.id}: {case.launch}",
            # The first case is the headline one.
            marks=[pytest.mark.slow] if number or case.launch.dp * case.launch.tp > 4 else [],
        )
        for each in NEEDED
        for number, case in enumerate(cases_for(each))
    ],
)
def test_fails_unpatched_and_passes_patched(patch_id, case):
    trials = list(try_case(patch_id, case))
    assert [trial.patched for trial in trials][:2] == [False, True]
    for trial in trials:
        assert not trial.problem, f"{trial.selection}: {trial.outcome.detail}\n{trial.outcome.log}"


@pytest.mark.parametrize("decision", NEEDED, ids=lambda each: each.patch.id)
def test_every_patch_has_a_case_in_a_type_that_hardware_takes(decision):
    assert any(case.launch.dtype != "float32" for case in cases_for(decision))
