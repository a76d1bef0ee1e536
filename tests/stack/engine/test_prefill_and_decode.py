"""What a pair of servers does where one lacks a patch, or the link is gone."""

import itertools
from dataclasses import replace

import pytest

from vllm_ascend_patches.lab.apart import fail_transfers
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.variables import VARIABLE

pytestmark = [pytest.mark.any_release, pytest.mark.releases(">=0.11,<0.23")]
WITHOUT = "default,-sliding-window-ignored,-window-one-too-wide"


def pair(connector, peers_selection="default"):
    both = in_mode(f"mixtral 1 1 1 - a2 eager float16 decode-for-1x1-{connector}")
    peer = replace(both.peer, variables={VARIABLE: peers_selection})
    return replace(both, peer=peer, requests=[[Request(11, 3)]], answer_within=8)


def fail_all_transfers():
    fail_transfers(itertools.repeat(True))


@pytest.mark.parametrize(
    "connector", ["mooncake", pytest.param("layerwise", marks=pytest.mark.slow)]
)
def test_a_decode_node_that_is_upgraded_last_serves_and_is_named(connector):
    outcome = run(pair(connector), WITHOUT)
    assert (outcome.verdict, outcome.served["transfers"] > 0) == ("right", True)
    assert "The decode node lacks " in outcome.log


@pytest.mark.slow
def test_a_layerwise_prefill_node_that_lacks_a_patch_gives_no_answer():
    outcome = run(pair("layerwise", WITHOUT), "default")
    assert not outcome.answers
    assert "The prefill node lacks patches" in outcome.log


@pytest.mark.slow
def test_a_link_that_stays_down_gives_no_answer():
    down = pair("mooncake").but(plugin=f"{__name__}:fail_all_transfers")
    assert run(down, "default,-kv-failed-transfer-used").verdict == "wrong-output"
    outcome = run(down, "default")
    assert not outcome.answers
    assert "Failed to transfer KV cache" in outcome.log
