"""A seeded sample of the recorded reproducer runs, which guards the runtime and the emulator."""

import json
import random
import subprocess
import sys
import time

import pytest
import torch

from vllm_ascend_patches.lab import ports
from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.reproducers import cases_on
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.verification import try_case
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import nearest_release

CATALOG, RELEASE = Catalog(), nearest_release().name
SMALL = [
    pytest.param(name, case, id=f"{name}: {case.experiment}")
    for name in CATALOG.needed_on(RELEASE)
    for case in cases_on(CATALOG.patches[name], RELEASE)[:1]
    if case.experiment.launch.devices <= 2
]


@pytest.mark.any_release
@pytest.mark.parametrize(("patch", "case"), random.Random(RELEASE).sample(SMALL, 4))
def test_fails_unpatched_and_passes_patched(patch, case):
    others = CATALOG.findings(RELEASE).patches[patch].evidence.get("with", "")
    trials = list(try_case(patch, case, others))
    assert [trial.patched for trial in trials][:2] == [False, True]
    for trial in trials:
        assert not trial.problem, f"{trial.selection}: {trial.detail}"


@pytest.mark.once
def test_a_case_that_is_right_unpatched_fails():
    trial = next(try_case("expert-count-uneven", Case(tiny("mixtral", quick=True))))
    assert (trial.verdict, trial.problem) == ("right", "expected wrong-output")


@pytest.mark.once
def test_launches_at_once_never_share_ports(monkeypatch):
    monkeypatch.setattr(ports, "_PORTS", range(19_000, 19_040, 20))
    with ports.claimed_ports() as first, ports.claimed_ports() as second:
        assert {first, second} == {19_000, 19_020}
        with pytest.raises(OSError, match="No ports are free"), ports.claimed_ports():
            pass


def stall_the_second_time(worker):
    time.sleep(getattr(worker, "stalls_for", 0))
    worker.stalls_for = 100


@pytest.mark.slow
@pytest.mark.releases("<0.10")
def test_the_log_of_a_hang_says_where_each_worker_waits():
    probe = f"{__name__}:stall_the_second_time"
    outcome = run(tiny("mixtral", tp=2, quick=True, probe=probe, answer_within=20), "none")
    assert (outcome.verdict, outcome.detail) == ("hang", "no answer within 20 s")
    assert outcome.log.count("in stall_the_second_time") == 2


def compute_for_long_the_second_time(worker):
    for _ in range(getattr(worker, "computes_for", 0)):
        torch.ones(2).npu().sum()
        time.sleep(1)
    worker.computes_for = 25


@pytest.mark.slow
@pytest.mark.releases("<0.10")
@pytest.mark.parametrize(("patience", "verdict"), [(1, "hang"), (8, "right")])
def test_patience_tells_a_slow_launch_from_a_hang(patience, verdict):
    probe = f"{__name__}:compute_for_long_the_second_time"
    slow = tiny("mixtral", quick=True, probe=probe, answer_within=15)
    assert run(slow, "none", patience=patience).verdict == verdict


@pytest.mark.releases("<0.10")
def test_the_verify_command(monkeypatch):
    for name in ("PYTHONPATH", "VLLM_ASCEND_PATCHES_EMULATOR_SOC"):
        monkeypatch.delenv(name)  # it switches the emulator on by itself
    command = [sys.executable, "-m", "vllm_ascend_patches", "verify", "--json"]
    result = subprocess.run(
        [*command, "phimoe-head-bias", "shared-expert-tp-sum"],
        capture_output=True,
        text=True,
        timeout=600,
        check=True,
    )
    report = json.loads(result.stdout)
    assert (report["schema"], report["emulated"]) == (1, True)
    needed, unneeded = report["patches"]
    assert (needed["result"], unneeded["result"]) == ("passed", "skipped")
    assert set(needed) >= {"id", "state", "result", "reason", "runs"}
    for each in needed["runs"]:
        assert (each["error"] < 0.02) is each["patched"]
        assert set(each) >= {
            "case",
            "selection",
            "verdict",
            "detail",
            "exchanges",
            "seconds",
            "problem",
        }
    assert "phimoe-head-bias [2/2]" in result.stderr
