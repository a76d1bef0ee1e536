"""What the emulator refuses or lacks, as the lab's verdict on a real engine."""

import pytest

from vllm_ascend_patches.lab.eplb import shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

SMALL = tiny("qwen3_moe", requests=[[Request(5, 2)]], quick=True)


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
