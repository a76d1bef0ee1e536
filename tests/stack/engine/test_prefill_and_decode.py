"""What a pair of servers does where one lacks a patch, or the link is gone."""

import itertools
from dataclasses import replace

import pytest

from vllm_ascend_patches.lab.apart import fail_transfers, with_an_unpatched_peer
from vllm_ascend_patches.lab.experiment import BLOCK, Request
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.variables import VARIABLE

pytestmark = [pytest.mark.any_release, pytest.mark.releases(">=0.11")]
before_0_23 = pytest.mark.releases("<0.23")
WITHOUT = "default,-sliding-window-ignored,-window-one-too-wide"


def pair(connector, peers_selection="default"):
    both = in_mode(f"mixtral 1 1 1 - a2 eager float16 decode-for-1x1-{connector}")
    peer = replace(both.peer, variables={VARIABLE: peers_selection})
    return replace(both, peer=peer, requests=[[Request(11, 3)]], answer_within=8)


def fail_all_transfers():
    fail_transfers(itertools.repeat(True))


@before_0_23
@pytest.mark.parametrize(
    "connector", ["mooncake", pytest.param("layerwise", marks=pytest.mark.slow)]
)
def test_a_decode_node_that_is_upgraded_last_serves_and_is_named(connector):
    outcome = run(pair(connector), WITHOUT)
    assert (outcome.verdict, outcome.served["transfers"] > 0) == ("right", True)
    assert "The decode node lacks " in outcome.log


@before_0_23
@pytest.mark.slow
def test_a_layerwise_prefill_node_that_lacks_a_patch_gives_no_answer():
    outcome = run(pair("layerwise", WITHOUT), "default")
    assert not outcome.answers
    assert "The prefill node lacks patches" in outcome.log


@pytest.mark.slow
def test_a_layerwise_decode_node_frees_what_an_unpatched_node_has_sent():
    both = in_mode("mixtral 1 1 2 - a2 eager float16 recompute-scheduler decode-for-1x2-layerwise")
    # Together they have more blocks than the cache.
    waves = [[Request(2 * BLOCK + wave, 3, is_invalid=True)] * 2 for wave in range(1, 5)]
    outcome = run(replace(with_an_unpatched_peer(both), requests=waves), "default")
    assert outcome.verdict == "right", outcome.detail
    assert outcome.log.count("This prefill node is unpatched") == 1


@before_0_23
@pytest.mark.slow
def test_a_link_that_stays_down_gives_no_answer():
    down = pair("mooncake").but(plugin=f"{__name__}:fail_all_transfers")
    assert run(down, "default,-kv-failed-transfer-used").verdict == "wrong-output"
    outcome = run(down, "default")
    assert not outcome.answers
    assert "Failed to transfer KV cache" in outcome.log
