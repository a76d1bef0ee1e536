"""What the reproducers of `reported` faults leave open. A probe must not pass for lack of work."""

import pytest

from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.reproducers import all_cases
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.plan.catalog import Catalog

pytestmark = pytest.mark.slow


def experiment_of(patch):
    return all_cases(Catalog().patches[patch])[0].experiment


@pytest.mark.needs("idle-rank-skips-graph")
def test_the_idle_rank_replays_all_but_the_long_prefill():
    outcome = run(experiment_of("idle-rank-skips-graph"), "default")
    assert outcome.verdict == "right", outcome.log
    for worker in outcome.workers_after:
        assert worker["probe"] == [True] * 4 + [False] + [True] * 4


@pytest.mark.needs("graph-mode-not-synced")
def test_only_steps_with_a_prefill_leave_the_full_graph():
    outcome = run(experiment_of("graph-mode-not-synced"), "default")
    assert outcome.verdict == "right", outcome.log
    for worker in outcome.workers_after:
        assert worker["probe"] == [False, True, False, True, True, True]


@pytest.mark.needs("w8a8-without-nz")
def test_with_the_switch_on_upstream_converts_the_experts():
    experiment = experiment_of("w8a8-without-nz").but(variables={"VLLM_ASCEND_ENABLE_NZ": "1"})
    assert run(experiment, "none").verdict == "right"


@pytest.mark.needs("w8a8-without-nz")
def test_without_nz_experts_still_move():
    plain = experiment_of("w8a8-without-nz").but(plugin=None, tp=2, requests=[[Request(5, 8)]])
    outcome = run(rebalancing(plain), "default")
    assert outcome.verdict == "right", outcome.log
