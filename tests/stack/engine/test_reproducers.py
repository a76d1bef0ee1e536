"""Red, then green, for every patch that this stack needs."""

import json
import subprocess
import sys
import time
from importlib import metadata

import pytest

from devtools.stack import default_releases
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.verify import runner
from vllm_ascend_patches.verify.case import Case, Launch
from vllm_ascend_patches.verify.reproduce import cases_for, try_case
from vllm_ascend_patches.verify.runner import run

NEEDED = make_plan(load_catalog(), find_current(), {"VLLM_ASCEND_PATCHES": "all"}).having(
    State.ACTIVE
)


def is_headline(decision, number, case):
    """The first case of each patch, on one release. The older ones start faster."""
    is_chosen = decision.patch.variants[0].releases[-1] == metadata.version("vllm")
    return is_chosen and not number and case.launch.ranks <= 4


def is_run_here(decision, number, case):
    """A patch's first case on every release, and the others once for each form of the fault."""
    older = decision.variant.releases[: decision.variant.releases.index(decision.release)]
    tested = set(older).intersection(default_releases())
    repeats = tested.intersection(case.releases or tested)
    return not repeats or (not number and case.launch.ranks < 16)


@pytest.mark.parametrize(
    ("patch_id", "case"),
    [
        pytest.param(
            each.patch.id,
            case,
            id=f"{each.patch.id}: {case.launch}",
            marks=[] if is_headline(each, number, case) else [pytest.mark.slow],
        )
        for each in NEEDED
        for number, case in enumerate(cases_for(each))
        if is_run_here(each, number, case)
    ],
)
def test_fails_unpatched_and_passes_patched(patch_id, case, request):
    if case.launch.ranks >= 16:
        request.getfixturevalue("sixteen_ranks")
    trials = list(try_case(patch_id, case))
    assert [trial.patched for trial in trials][:2] == [False, True]
    for trial in trials:
        assert not trial.problem, f"{trial.selection}: {trial.outcome.detail}\n{trial.outcome.log}"


@pytest.mark.parametrize("decision", NEEDED, ids=lambda each: each.patch.id)
def test_every_patch_has_a_case_in_a_type_that_hardware_takes(decision):
    assert any(case.launch.dtype != "float32" for case in cases_for(decision))


@pytest.mark.parametrize("decision", NEEDED, ids=lambda each: each.patch.id)
def test_every_crash_and_hang_states_its_message(decision):
    assert all(case.saying or case.fails_as == "wrong-output" for case in cases_for(decision))


@pytest.mark.stacks("0.10.2")
def test_a_case_that_is_right_on_stock_fails():
    trial = next(try_case("shared-expert-tp-sum", Case(Launch("glm4_moe"))))
    assert (trial.outcome.verdict, trial.problem) == ("right", "expected wrong-output")


@pytest.mark.stacks("0.10.2")
def test_launches_at_once_never_share_ports(monkeypatch):
    monkeypatch.setattr(runner, "_DP_PORTS", range(19_000, 19_040, 20))
    with runner.dp_ports() as first, runner.dp_ports() as second:
        assert {first, second} == {19_000, 19_020}
        with pytest.raises(OSError, match="No ports are free"), runner.dp_ports():
            pass


def stall_the_second_time(worker):
    time.sleep(getattr(worker, "stalls_for", 0))
    worker.stalls_for = 100


@pytest.mark.slow
@pytest.mark.stacks("0.9.2")
def test_the_log_of_a_hang_says_where_each_worker_waits():
    probe = f"{__name__}:stall_the_second_time"
    outcome = run(Launch("mixtral", tp=2, quick=True, probe=probe, answer_within=20), "none")
    assert (outcome.verdict, outcome.detail) == ("hang", "no answer within 20 s")
    assert outcome.log.count("in stall_the_second_time") == 2


@pytest.mark.slow
@pytest.mark.stacks("0.9.2")
def test_the_verify_command(monkeypatch):
    for name in ("PYTHONPATH", "VLLM_ASCEND_PATCHES_EMULATOR_SOC"):
        monkeypatch.delenv(name)  # it switches the emulator on by itself
    command = [sys.executable, "-m", "vllm_ascend_patches", "verify", "--json"]
    result = subprocess.run(
        [*command, "dp-token-exchange", "shared-expert-tp-sum"],
        capture_output=True,
        text=True,
        timeout=600,
        check=True,
    )
    exchange, needless = json.loads(result.stdout)["patches"]
    assert (exchange["result"], needless["result"]) == ("passed", "skipped")
    assert all((each["error"] < 0.02) is each["patched"] for each in exchange["runs"])
    assert "dp-token-exchange [1/2]" in result.stderr
