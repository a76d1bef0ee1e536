"""`vllm-ascend-patches emulate -- vllm serve ...`, the reported launches among them."""

import importlib.util
import json
import os
import shutil
from pathlib import Path

import pytest

from vllm_ascend_patches.lab.checkpoints import write_checkpoint
from vllm_ascend_patches.lab.judge import TOLERANCE

EP = "--enable-expert-parallel"
GLM_TP2 = ("glm4_moe", "--tensor-parallel-size=2", EP, "--enforce-eager")
GRAPHS = '--compilation-config={"level": 3, "cudagraph_capture_sizes": [1, 2, 4, 8, 16]}'
slow = pytest.mark.slow


def ascend_scheduler(**settings):
    config = {"ascend_scheduler_config": {"enabled": True, **settings}}
    return f"--additional-config={json.dumps(config)}"


@pytest.mark.needs("shared-expert-tp-sum")
@pytest.mark.parametrize("workers", [pytest.param("fork", marks=slow), "spawn"])
def test_glm_answers_a_chat_rightly(serve, workers):
    server = serve(*GLM_TP2, soc="a3", VLLM_WORKER_MULTIPROC_METHOD=workers).wait_until_up()
    assert server.chat().error <= 1e-4
    assert "npu_moe_distribute_dispatch_v2" in server.names("operator")
    assert "shared-expert-tp-sum" in server.log
    assert "Nothing runs on an NPU" in server.log


@slow
@pytest.mark.needs("shared-expert-tp-sum")
def test_none_brings_the_fault_back(serve):
    launch = ("qwen2_moe", *GLM_TP2[1:])  # GLM-4.5 has another layer from 0.11.0 on
    server = serve(
        *launch, soc="a3", VLLM_WORKER_MULTIPROC_METHOD="fork", VLLM_ASCEND_PATCHES="none"
    )
    assert server.wait_until_up().chat().error > 0.1


@pytest.mark.once
def test_a_spawned_server_answers_a_chat_rightly(serve, tmp_path):
    write_checkpoint("dots1", tmp_path / "scaled", routed_scaling_factor=2.5)
    server = serve("scaled", "--enforce-eager", VLLM_WORKER_MULTIPROC_METHOD="spawn")
    assert server.wait_until_up().chat().error <= 1e-4
    assert "Nothing runs on an NPU" in server.log
    assert "a chip that we have not checked" not in server.log


@slow
@pytest.mark.once
def test_a_server_warns_once_of_a_chip_that_we_have_not_checked(serve, tmp_path):
    installed = Path(importlib.util.find_spec("vllm_ascend").origin).parent
    copy = shutil.copytree(installed, tmp_path / "site/vllm_ascend", copy_function=os.symlink)
    (copy / "_build_info.py").unlink()
    (copy / "_build_info.py").write_text("__soc_version__ = 'ASCEND310P3'\n")
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(copy.parent)])
    server = serve(
        "mixtral", "--enforce-eager", VLLM_WORKER_MULTIPROC_METHOD="spawn", PYTHONPATH=path
    )
    log = server.wait_until_up().log
    assert log.count("vllm-ascend-patches: active:") > 1  # each process has its own plan
    assert log.count("built for the 310P3, a chip that we have not checked") == 1


@pytest.mark.needs("dp-token-exchange")
def test_graphs_are_captured_under_dp_without_a_trace(serve):
    server = serve(
        *("qwen3_moe", "-dp=2", EP, GRAPHS),
        VLLM_WORKER_MULTIPROC_METHOD="fork",
        VLLM_ASCEND_PATCHES_EMULATOR_TRACE="",
    )
    assert server.wait_until_up().complete().error <= 1e-4
    assert "Graph capturing finished" in server.log
    assert not (server.folder / "trace").exists()


@pytest.mark.needs("ascend-scheduler-long-prompt")
def test_a_prompt_that_the_scheduler_drops_ends_for_its_length(serve):
    scheduler = '--additional-config={"ascend_scheduler_config": {"enabled": true}}'
    server = serve("qwen3", "--enforce-eager", scheduler, "--max-num-batched-tokens=160")
    server.wait_until_up()

    def answer(length):
        return server.post("completions", {"prompt": [7] * length}, 2)

    assert (answer(200)["text"], answer(200)["finish_reason"]) == ("", "length")
    assert answer(150)["text"]
    assert answer(200)["text"]  # its first block is cached now, and the rest fits into a step
    assert server.complete().error <= 1e-4


@pytest.mark.once
def test_a_misspelt_id_stops_the_server(serve):
    server = serve(*GLM_TP2, VLLM_ASCEND_PATCHES="shared-expert-tp-sun")
    assert server.process.wait(120) == 2
    assert "Did you mean 'shared-expert-tp-sum'?" in server.log
    assert "Traceback" not in server.log


@slow
@pytest.mark.parametrize(
    ("flags", "replays"),
    [
        pytest.param(
            [EP, ascend_scheduler()], True, marks=pytest.mark.releases("<0.10"), id="reported"
        ),
        pytest.param([EP, GRAPHS], True, marks=pytest.mark.releases("==0.10.0"), id="EP graph"),
        pytest.param([GRAPHS], True, marks=pytest.mark.releases("<0.11"), id="graph"),
        pytest.param(
            [EP, "--enforce-eager"], False, marks=pytest.mark.releases("<0.10"), id="EP eager"
        ),
        pytest.param(["--enforce-eager"], False, marks=pytest.mark.releases("<0.10.2"), id="eager"),
    ],
)
def test_one_request_while_the_other_rank_idles(serve, flags, replays):
    server = serve(
        "qwen3_moe", "--data-parallel-size=2", *flags, VLLM_WORKER_MULTIPROC_METHOD="fork"
    )
    server.wait_until_up()
    for prompt_tokens in (3, 37):
        assert server.complete(prompt_tokens).error <= 1e-4
    assert all(bool(server.names("replay", rank)) is replays for rank in (0, 1))


@slow
@pytest.mark.releases("==0.10.1")
def test_eager_ranks_hang_online_without_the_sync(serve):
    flags = ("--data-parallel-size=2", "--enforce-eager")
    server = serve(
        "qwen3_moe", *flags, VLLM_WORKER_MULTIPROC_METHOD="fork", VLLM_ASCEND_PATCHES="none"
    )
    with pytest.raises(OSError, match="500"):
        server.wait_until_up().complete()
    assert "CollectiveMismatch" in server.log


@slow
@pytest.mark.needs("shared-expert-tp-sum")
def test_deepseek_v2_lite_on_one_rank(serve):
    assert serve("deepseek_v2", "--enforce-eager").wait_until_up().chat().error <= 1e-4


@slow
@pytest.mark.needs("shared-expert-tp-sum")
@pytest.mark.usefixtures("sixteen_ranks")
def test_glm_on_sixteen_spawned_workers(serve):
    flags = ("--tensor-parallel-size=16", EP, "--enforce-eager", "--max-num-batched-tokens=32")
    scheduler = ascend_scheduler(enable_chunked_prefill=True)
    half = "--dtype=float16"  # this release's chunked prefill takes no float32
    server = serve("glm4_moe", *flags, scheduler, half, VLLM_WORKER_MULTIPROC_METHOD="spawn")
    assert server.wait_until_up(500).chat(prompt_tokens=75).error <= TOLERANCE["float16"]
    assert "npu_moe_distribute_dispatch_v2" in server.names("operator")
