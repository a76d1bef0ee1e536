"""Many rebalancing cycles in one engine: real layers, updators and planners under chosen loads.

Every step is held against a dense MoE, and takes all-gather, MC2 or all-to-all in turn. After each
move the driver checks every slot's tensors and every map.
"""

import re
from pathlib import Path

import pytest

from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.lab.eplb import (
    HELD_EXPERTS,
    MAP,
    rebalancing,
    recording,
    shuffled_map,
    with_map,
)
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = pytest.mark.releases("==0.12.0")  # the driver calls its forward context

# Of a token's output, in length. Two roundings to int8 give about 0.02, one wrong expert about 0.5.
W8A8_ROUNDING = 0.06
QWEN = tiny("qwen3_moe", soc="a3", tp=2, w8a8=True, requests=[[Request(9, 3)]])
# Its first layer is dense, so the planner's layer numbers are not the model's.
DEEPSEEK = QWEN.but(
    model="deepseek_v3", config={"first_k_dense_replace": 1, "num_hidden_layers": 3}
)
TWO_BY_TWO = {"requests": [[Request(9, 3)], [Request(3, 6)]]}


def drive(experiment, scenario):
    names = "eplb_driver.py", "eplb_scenarios.py"
    files = {name: Path(__file__).with_name(name).read_bytes() for name in names}
    experiment = experiment.but(
        files={**experiment.files, **files}, probe=f"eplb_scenarios:{scenario}"
    )
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", f"{outcome.detail}\n{outcome.log}"
    results = [worker["probe"] for worker in [*outcome.workers, *outcome.workers_after]]
    results = list(filter(None, results))
    print(experiment, outcome.detail, results[0])
    assert max(result["error"] for result in results) < W8A8_ROUNDING
    return outcome, results[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "redundant"),
    [
        (DEEPSEEK.but(**TWO_BY_TWO), 4),
        (QWEN.but(tp=4), 0),
        (DEEPSEEK.but(model="deepseek_v2"), 0),
    ],
    ids=str,
)
def test_policies_keep_the_answer_and_spread_a_skewed_load(experiment, redundant):
    outcome, result = drive(
        rebalancing(experiment, init_redundancy_expert=redundant), "plain_policies"
    )
    for policy in (1, 2):
        before, after = result["shares"][policy]
        assert after < before - 0.15
    if experiment.launch.ranks < 4:  # policy 0 swaps between ranks 1 and 3
        assert not result["moved"][0]
        assert "policy 0 failed (IndexError" in outcome.log
    else:
        assert result["moved"][0]


@pytest.mark.slow
def test_the_compiled_random_policy_plans_alike_on_all_ranks():
    experiment = rebalancing(QWEN, init_redundancy_expert=4, eplb_policy_type=3)
    outcome, result = drive(experiment, "compiled_policy")
    before, after = result["shares"][3]
    assert after < before - 0.15
    assert "disagree" not in outcome.log


@pytest.mark.slow
def test_a_hundred_cycles_lose_no_expert_and_no_memory():
    experiment = rebalancing(QWEN, init_redundancy_expert=2, num_iterations_eplb_update=1)
    _, result = drive(experiment.but(answer_within=500), "hundred_cycles")
    assert result["moves"] >= 90
    early, late = result["memory"]
    assert late["tensor bytes"] <= early["tensor bytes"]
    assert late["open files"] <= early["open files"]
    assert late["store keys"] <= early["store keys"] + 1  # the other rank may be a moment behind
    assert late["resident bytes"] < 1.01 * early["resident bytes"]


@pytest.fixture(scope="module")
def failures():
    return drive(rebalancing(QWEN, init_redundancy_expert=2), "failures")


@pytest.mark.parametrize(
    ("policy", "changed", "warning"),
    [
        ("raises", [], r"failed \(RuntimeError: no luck\); every layer keeps its old placement"),
        ("returns nothing", [], r"failed \(TypeError"),
        ("wrong shape", [], r"shape \(2, 2, 8\), not \(2, 2, 9\)"),
        ("fraction", [], "not whole numbers"),
        ("unknown expert", [1], "device 1 holds unknown expert 16.*MoE layer 0 keeps"),
        ("empty slot", [1], "device 1 holds unknown expert -1.*MoE layer 0 keeps"),
        ("loses experts", [], "missing from every device"),
        ("within a rank", [], "to another of its own slots"),
        ("ranks disagree", [], "for this cycle: the planners of ranks 0 and 1 disagree"),
        ("dies", [], "until the server is restarted: rank 1 has lost its planner"),
    ],
)
def test_a_failed_plan_leaves_the_old_placement_and_a_warning(failures, policy, changed, warning):
    outcome, result = failures
    assert result["changed"][policy] == [changed, changed]
    assert re.search(f"WARNING.*{warning}", outcome.log)


def test_a_layer_behind_an_unchanged_one_is_updated(failures):
    assert failures[1]["changed"]["only the last layer"] == [[1], [1]]


def test_planners_draw_the_same_random_numbers(failures):
    assert [len(layers) for layers in failures[1]["changed"]["random"]] == [1, 1]


def test_steps_that_move_nothing_ask_nothing_of_the_device(failures):
    counting, gathering, *planning_and_window = failures[1]["costs"]
    assert gathering["collective"] == 1  # vllm-ascend's own, for the load
    for cost in [counting, *planning_and_window]:
        assert (cost["collective"], cost["host-read"]) == (0, 0)


def test_a_map_that_does_not_fit_is_refused_with_both_shapes(failures):
    for shape, messages in failures[1]["refusals"].items():
        for message in messages:
            assert f"has shape {shape}, which does not fit the layer's shape (16,)" in message


@pytest.mark.slow
def test_a_recording_replaces_its_source_whole_and_replays(tmp_path):
    _, result = drive(recording(with_map(DEEPSEEK, shuffled_map(2, redundant=2)), MAP), "recording")
    assert result["changed"] == [[], [], []]
    assert result["files"] == [MAP]
    assert result["seen by an early reader"] == result["given"]
    # The same load each cycle, so the same recording each cycle.
    assert result["seen"] == {result["given"], result["recorded"]}

    (tmp_path / MAP).write_bytes(result["recorded"])
    recorded = map_file.read(tmp_path / MAP).layers
    assert map_file.dumps(recorded) != shuffled_map(2, redundant=2)
    replay = with_map(DEEPSEEK.but(soc="a2", probe=HELD_EXPERTS), result["recorded"])
    outcome = run(replay, "default")
    assert outcome.verdict == "right", outcome.detail
    assert [list(layer) for layer in zip(*(w["probe"] for w in outcome.workers))] == recorded
