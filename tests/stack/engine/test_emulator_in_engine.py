"""What the emulator refuses or lacks, as the lab's verdict on a real engine."""

import contextlib
from collections import Counter

import pytest
import torch

from vllm_ascend_patches.emulator import observer
from vllm_ascend_patches.lab.eplb import HELD_EXPERTS, rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

SMALL = tiny("qwen3_moe", requests=[[Request(5, 2)]], quick=True)
FULL_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [1]}
FLASHCOMM1 = {"VLLM_ASCEND_ENABLE_FLASHCOMM1": "1"}


def forget_to_move_the_replica_table(worker):
    from vllm_ascend_patches.patches.eplb_all_gather_placement import fix

    for layer in worker.model_runner.model.modules():
        if fix._SHARED_TABLE.get(layer) is not None:
            fix._SHARED_TABLE.set(
                layer, fix.agree_on_replicas(layer.expert_map, fix.get_ep_group())
            )


@pytest.mark.needs("eplb-all-gather-placement")
def test_a_fix_that_leaves_its_table_on_the_host_fails():
    forgetful = SMALL.but(tp=2, probe=f"{__name__}:forget_to_move_the_replica_table")
    outcome = run(with_map(forgetful, shuffled_map(ranks=2, redundant=4)), "default")
    assert outcome.verdict in ("crash", "hang"), outcome.detail  # as the reply is read or lost
    assert "WrongDeviceError: aten.gather" in outcome.detail


def leave_a_weight_on_the_host(worker):
    weight = worker.model_runner.get_model().model.norm.weight
    assert weight.device.type == "npu"
    weight.data = weight.data.cpu()


@pytest.mark.parametrize("eager", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_weight_on_the_host_fails(eager):
    # More tokens than any captured graph has, as a replay would read the weight's old memory.
    changes = {"eager": eager, "requests": [[Request(20, 1)]]}
    outcome = run(SMALL.but(probe=f"{__name__}:leave_a_weight_on_the_host", **changes), "default")
    assert (outcome.verdict, "WrongDeviceError" in outcome.detail) == ("crash", True), (
        outcome.detail
    )


def swallow_a_gap_and_fail_later(worker):
    with contextlib.suppress(Exception):
        worker.event = torch.npu.Event().reset()
    return worker.event


def test_what_fails_after_a_swallowed_gap_is_no_crash():
    outcome = run(SMALL.but(probe=f"{__name__}:swallow_a_gap_and_fail_later"), "default")
    assert (outcome.verdict, outcome.detail) == ("not-emulated", "Event.reset is not emulated")


@pytest.mark.slow
@pytest.mark.releases(">=0.11")
@pytest.mark.parametrize(
    ("experiment", "verdict"),
    [
        (SMALL.but(options={"async-scheduling": True}), "right"),
        (SMALL.but(eager=False, options={"compilation-config": FULL_GRAPHS}), "right"),
        (SMALL.but(tp=2, expert_parallel=True, variables=FLASHCOMM1), "right"),
    ],
    ids=["async scheduling", "full graphs", "FlashComm1"],
)
def test_no_mode_is_blamed_for_what_the_emulator_lacks(experiment, verdict):
    outcome = run(experiment, "default")
    assert outcome.verdict == verdict, outcome.detail


@pytest.mark.slow
@pytest.mark.once
def test_a_long_context_gets_the_memory_that_it_needs():
    config = {"max_position_embeddings": 32768, "head_dim": 128}  # over 64 MiB of KV cache
    outcome = run(SMALL.but(config=config, options={"max-model-len": 32768}), "default")
    assert outcome.verdict == "right", outcome.detail


@pytest.mark.slow
@pytest.mark.needs("eplb-unquantized")
def test_moving_a_float_expert_converts_no_stack():
    busy = SMALL.but(tp=2, requests=[[Request(23, 24)]], probe=HELD_EXPERTS)
    outcome = run(rebalancing(busy), "default")
    assert outcome.verdict == "right", outcome.detail
    assert outcome.workers_after[0]["probe"] != outcome.workers[0]["probe"]
    assert not outcome.names("conversion")


def count_operators(worker):
    if not hasattr(worker, "counting"):
        worker.counting = observer.counting()
        worker.launched = worker.counting.__enter__()
    return dict(worker.launched)


def operators_of(experiment):
    outcome = run(experiment.but(probe=f"{__name__}:count_operators"), "default")
    assert outcome.verdict == "right", outcome.detail
    return Counter(outcome.workers_after[0]["probe"])


@pytest.mark.slow
def test_a_large_bias_scores_the_experts_once():
    counts = operators_of(
        SMALL.but(model="deepseek_v3", dtype="bfloat16", config={"bias_offset": 32})
    )
    assert (
        counts["sigmoid"] + counts["npu_moe_gating_top_k"] == counts["npu_grouped_matmul"] / 2 > 0
    )


@pytest.mark.slow
@pytest.mark.releases("<0.10.1")
def test_split_w8a8_experts_take_the_fused_routing_operators():
    counts = operators_of(SMALL.but(model="qwen2_moe", tp=2, expert_parallel=True, w8a8=True))
    assert counts["npu_moe_init_routing_v2"] == counts["npu_moe_token_unpermute"] > 0
    assert not {"argsort", "sort", "scatter_add_", "index_add_"} & set(counts)
