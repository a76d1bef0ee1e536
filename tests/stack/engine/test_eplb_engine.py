"""Dynamic EPLB and map files through the whole engine, against transformers."""

import json
import os
import re
import signal

import psutil
import pytest

from vllm_ascend_patches.lab.checkpoints import write_checkpoint
from vllm_ascend_patches.lab.eplb import HELD_EXPERTS, rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.judge import TOLERANCE
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.ties import remove_near_ties
from vllm_ascend_patches.lab.w8a8 import quantize_checkpoint
from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.releases(">=0.11")
slow = pytest.mark.slow

QWEN = tiny(
    "qwen3_moe",
    tp=2,
    expert_parallel=True,
    w8a8=True,
    requests=[[Request(5, 30), Request(11, 30), Request(23, 30), Request(40, 30)]],
    probe=HELD_EXPERTS,
)
# One rank runs out of requests early, and goes through the later cycles on dummy steps.
DEEPSEEK_DP = QWEN.but(model="deepseek_v2", tp=1, requests=[[Request(23, 24)], [Request(5, 2)]])


@pytest.mark.parametrize(
    ("experiment", "redundant"),
    [
        pytest.param(QWEN.but(soc="a3", eager=False), 2),
        pytest.param(QWEN.but(soc="a3"), 0, marks=slow),
        pytest.param(QWEN.but(eager=False), 2, marks=slow),
        pytest.param(QWEN, 0, marks=slow),
        pytest.param(DEEPSEEK_DP, 2, marks=slow),
    ],
    ids=str,
)
def test_experts_move_and_the_answer_stays(experiment, redundant):
    outcome = run(rebalancing(experiment, init_redundancy_expert=redundant), "default")
    print(experiment, redundant, outcome.detail)
    assert outcome.verdict == "right", f"{outcome.detail}\n{outcome.log}"
    for before, after in zip(outcome.workers, outcome.workers_after):
        assert before["probe"] != after["probe"]
    assert "send" in outcome.names("collective")
    assert bool(outcome.names("replay")) is not experiment.launch.eager
    assert ("mc2" if experiment.launch.soc == "a3" else "all-gather") in outcome.exchanges


@slow
@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        pytest.param(
            with_map(QWEN, shuffled_map(2, layers=1)),
            "map.json: it lists 1 layers, but the model has 2",
            id="too few layers",
        ),
        pytest.param(
            with_map(QWEN, shuffled_map(2, layers=3)),
            "map.json: it lists 3 layers, but the model has 2",
            id="too many layers",
        ),
        pytest.param(
            with_map(QWEN, shuffled_map(4)),
            "map.json: layer 0 has 4 devices, but the expert-parallel size is 2",
            id="devices",
        ),
        pytest.param(
            with_map(QWEN, b"").but(files={}),
            "map.json: the file does not exist",
            id="no file",
        ),
        pytest.param(
            rebalancing(QWEN, init_redundancy_expert=3),
            "Set init_redundancy_expert to 0 plus a multiple of 2",
            id="uneven slots",
        ),
    ],
)
def test_is_refused_before_any_weight_loads(experiment, message):
    outcome = run(experiment, "default")
    is_ours = "map.json" in message or is_release(">=0.13")
    assert outcome.verdict == ("refused" if is_ours else "crash")
    assert message in outcome.detail
    assert "Loading safetensors" not in outcome.log


@slow
def test_serve_rebalances_with_spawned_planners_and_outlives_one(serve, tmp_path):
    write_checkpoint("qwen3_moe", tmp_path / "w8a8")
    remove_near_ties(tmp_path / "w8a8")
    reference = quantize_checkpoint(tmp_path / "w8a8")
    settings = rebalancing(QWEN, init_redundancy_expert=2).launch.settings("additional-config")
    server = serve(
        "w8a8",
        *("--dtype=bfloat16", "--quantization=ascend", "--enforce-eager"),
        *("--tensor-parallel-size=2", "--enable-expert-parallel"),
        f"--additional-config={json.dumps(settings)}",
        f"--served-model-name={reference}",
        DYNAMIC_EPLB="true",
        VLLM_WORKER_MULTIPROC_METHOD="spawn",
    ).wait_until_up()
    server.checkpoint = reference
    sends_in_warm_up = server.names("collective").count("send")
    assert server.complete(new_tokens=30).error <= TOLERANCE["bfloat16"]
    assert server.names("collective").count("send") > sends_in_warm_up

    planner = int(re.search(r"Launched EPLB process \(pid=(\d+)\)", server.log)[1])
    assert os.getsid(planner) == server.process.pid
    assert "multiprocessing.spawn" in " ".join(psutil.Process(planner).cmdline())
    os.kill(planner, signal.SIGKILL)
    assert server.chat(new_tokens=30).error <= TOLERANCE["bfloat16"]
    assert "has lost its planner" in server.log
