"""A MoE block's output is summed over the TP ranks exactly once, through the whole engine."""

from collections import Counter

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.plan.installation import is_release

GLM = tiny("glm4_moe", soc="a3", tp=2, expert_parallel=True)
LAYERS = 2
slow = pytest.mark.slow
# Then GLM-4.5 has a layer that sums its shared expert, and a step names its exchange by an enum.
before_0_11 = pytest.mark.releases("<0.11")


def collectives(outcome):
    return Counter(outcome.names("collective"))


@pytest.mark.needs("shared-expert-tp-sum")
@pytest.mark.parametrize(
    ("model", "tp", "exchange"),
    [
        pytest.param("glm4_moe", 2, "mc2", marks=[slow, before_0_11]),
        pytest.param("glm4_moe", 2, "all-to-all", marks=[slow, before_0_11]),
        pytest.param("glm4_moe", 4, "mc2", marks=[slow, before_0_11]),
        pytest.param("glm4_moe", 4, "all-to-all", marks=[slow, before_0_11]),
        pytest.param("qwen2_moe", 2, "mc2", marks=slow),
        ("qwen2_moe", 2, "all-to-all"),
        pytest.param("qwen2_moe", 4, "mc2", marks=slow),
        pytest.param("qwen2_moe", 4, "all-to-all", marks=slow),
        pytest.param("ernie4_5_moe", 2, "mc2", marks=slow),
    ],
)
def test_the_shared_expert_costs_one_all_reduce_a_layer(model, tp, exchange):
    experiment, steps = GLM.but(model=model, tp=tp), 8
    if exchange == "all-to-all":  # one step, of just over 512 x TP tokens
        experiment, steps = (
            experiment.but(requests=[[Request(64 * tp + 1, 1)] * 7 + [Request(64 * tp, 1)]]),
            1,
        )
    stock, patched = run(experiment, "none"), run(experiment, "default")
    assert stock.verdict == "wrong-output"
    assert stock.score.error > 0.1
    assert patched.score.error <= 1e-4
    of_the_prefill = "all-to-all" if is_release(">=0.11") else exchange
    assert stock.exchanges == patched.exchanges == {of_the_prefill, exchange}
    assert collectives(patched) == collectives(stock) + Counter(all_reduce=LAYERS * steps)


@pytest.mark.parametrize(
    "experiment",
    [
        pytest.param(GLM.but(soc="a2"), marks=pytest.mark.needs("shared-expert-tp-sum")),
        pytest.param(GLM.but(model="qwen3_moe"), marks=pytest.mark.releases(">=0.10.2")),
        *(
            pytest.param(experiment, marks=[slow, pytest.mark.releases(releases)])
            for experiment, releases in [
                (GLM.but(model="qwen3_moe", eager=False), "==0.10.2"),
                (GLM.but(config={"n_shared_experts": 0}), "==0.10.2"),
                (GLM.but(model="deepseek_v2"), "==0.10.2"),
                (GLM, ">=0.10.1,!=0.10.2"),
            ]
        ),
    ],
    ids=str,
)
def test_what_is_right_on_stock_keeps_its_bits_operators_and_collectives(experiment):
    stock, patched = run(experiment, "none"), run(experiment, "default")
    assert stock.verdict == "right"
    assert "applied" in patched.workers[0]["status"].values()
    assert patched.answers == stock.answers
    assert patched.events == stock.events


def choose_an_unknown_exchange(worker):
    worker.model_runner._select_moe_comm_method = lambda num_tokens: "telepathy"


@before_0_11
@pytest.mark.needs("shared-expert-tp-sum")
def test_an_unknown_exchange_is_an_error_that_lists_the_known_ones():
    experiment = GLM.but(probe=f"{__name__}:choose_an_unknown_exchange")
    detail = run(experiment, "default").detail
    assert detail.startswith("ValueError: Unknown MoE communication method 'telepathycommimpl'")
    assert "allgathercommimpl, alltoallcommimpl, mc2commimpl" in detail


@slow
@pytest.mark.releases(">=0.10.1,<0.11")
@pytest.mark.parametrize("eager", [True, False], ids=["eager", "graph"])
@pytest.mark.usefixtures("sixteen_ranks")
def test_glm_on_two_nodes_of_eight(eager):
    # The long prompt is over 512 x TP tokens. Its step takes all-gather, and decoding takes MC2.
    requests = [[Request(4100, 5)], [Request(11, 5)]]
    experiment = GLM.but(soc="a2", tp=8, eager=eager, requests=requests, quick=True)
    patched = run(experiment, "default")
    assert patched.verdict == "right", patched.log
    assert patched.exchanges == {"mc2", "all-gather"}
    assert bool(patched.names("replay")) is not eager
    print(patched.detail)
    if "shared-expert-tp-sum" in patched.workers[0]["status"]:  # else a reproducer shows 16 ranks
        stock = run(experiment, "none")
        assert stock.verdict == "wrong-output", stock.log
        print(stock.detail)
