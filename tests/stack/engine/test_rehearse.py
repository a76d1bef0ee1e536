"""`rehearse` as an operator starts it: a new process, outside the emulator."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from devtools.workspace import REPO
from model_folders import FP8, write
from vllm_ascend_patches.emulator.launch import SOC_VARIABLE
from vllm_ascend_patches.emulator.operators.library import shipped_release
from vllm_ascend_patches.lab.published import DEEPSEEK, GLM, QWEN, description

SMALL = ["--max-model-len=512", "--max-num-seqs=4", "--enforce-eager"]
# DeepSeek-V2-Lite, where it differs from V3.
V2_LITE = {
    **DEEPSEEK,
    "model_type": "deepseek_v2",
    "architectures": ["DeepseekV2ForCausalLM"],
    "n_routed_experts": 64,
    "n_shared_experts": 2,
    "num_experts_per_tok": 6,
    "q_lora_rank": None,
    "n_group": 1,
    "topk_group": 1,
    "topk_method": "greedy",
    "scoring_func": "softmax",
    "norm_topk_prob": False,
    "routed_scaling_factor": 1.0,
}
slow = pytest.mark.slow


class Rehearsal:
    def __init__(self, folder, words, variables):
        self.temporary, self._progress = folder / "tmp", folder / "progress"
        self.temporary.mkdir(exist_ok=True)
        plain = {n: text for n, text in os.environ.items() if n not in ("PYTHONPATH", SOC_VARIABLE)}
        with self._progress.open("w") as progress:
            self.process = subprocess.Popen(
                [Path(sys.executable).with_name("vllm-ascend-patches"), "rehearse", *words],
                env={**plain, "TMPDIR": str(self.temporary), **variables},
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=progress,
                text=True,
                # A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
            )

    def wait_for(self, step):
        deadline = time.monotonic() + 300
        while step not in self._progress.read_text():
            assert self.process.poll() is None, self._progress.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return psutil.Process(self.process.pid).children(recursive=True)

    def text(self):
        shown = self.process.communicate(timeout=800)[0]
        assert "Traceback" not in self._progress.read_text()
        assert not list(self.temporary.iterdir())
        return shown

    def report(self):
        report = json.loads(self.text())
        assert self.process.returncode == int(report["verdict"] != "right")
        return report


@pytest.fixture
def rehearse(tmp_path):
    with ExitStack() as stack:

        def start(config, *flags, kinds=None, options=("--json",), **variables):
            model = write(tmp_path / "model", config, kinds)
            words = ["--soc=a3", *options, "--", "vllm", "serve", model, *SMALL, *flags]
            rehearsal = Rehearsal(tmp_path, words, variables)
            stack.callback(rehearsal.process.wait, 60)
            stack.callback(rehearsal.process.terminate)
            return rehearsal

        yield start


@pytest.mark.releases("<0.10")
def test_a_wrong_answer_is_shown_beside_the_right_one(rehearse):
    rehearsal = rehearse(QWEN, "-dp=2", "--dtype=float16", options=())
    lines = [line.split() for line in rehearsal.text().splitlines()]
    start = lines.index(["The", "tokens", "of", "one", "answer:"]) + 1
    tokens = {name: row for name, *row in lines[start : start + 3]}
    assert tokens["unpatched"] != tokens["patched"] == tokens["transformers"]
    assert "dp-token-exchange" in " ".join(lines[-2])
    assert (lines[-1][0], rehearsal.process.returncode) == ("right:", 0)


@pytest.mark.once
def test_a_modelslim_checkpoint_is_right_and_nothing_of_the_operators_is_touched(
    rehearse, tmp_path
):
    model = write(tmp_path / "model", {})
    (model / "configuration_deepseek.py").write_text(f"open({str(model / 'ran')!r}, 'w')")
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        port = theirs.getsockname()[1]
        report = rehearse(
            DEEPSEEK,
            *("--trust-remote-code", "--quantization=ascend", f"--port={port}"),
            f"--otlp-traces-endpoint=http://127.0.0.1:{port}",
            kinds=description(DEEPSEEK),
            VLLM_TORCH_PROFILER_DIR=str(model / "profiles"),
            VLLM_CACHE_ROOT=str(model / "cache"),
        ).report()
        assert not select.select([theirs], [], [], 0)[0]
    assert (report["verdict"], report["unchecked"]) == ("right", [])
    assert "61 layers -> 3" in report["changed"]
    assert len(list(model.iterdir())) == 3


@pytest.mark.parametrize(
    "stop", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=slow)], ids=["TERM", "INT"]
)
@pytest.mark.once
def test_a_signal_leaves_no_process_and_no_folder(rehearse, stop):
    rehearsal = rehearse(QWEN, "-tp=2")
    started = rehearsal.wait_for("sending")
    rehearsal.process.send_signal(stop)
    assert (rehearsal.text(), rehearsal.process.returncode) == ("", 128 + stop)
    assert len(started) > 3
    assert not [each for each in started if each.is_running() and each.status() != "zombie"]


@slow
def test_a_dead_worker_is_a_crash(rehearse):
    """Left to vLLM, it would end as a hang, when the time is up."""
    rehearsal = rehearse(QWEN, "-tp=2")
    max(rehearsal.wait_for("sending"), key=lambda each: each.create_time()).kill()
    report = rehearsal.report()
    assert (report["stock"]["verdict"], report["verdict"]) == ("crash", "right")


@slow
@pytest.mark.parametrize(
    ("config", "flags"),
    [
        pytest.param(QWEN, ["--dtype=float16"], id="qwen"),
        pytest.param({**QWEN, "tie_word_embeddings": True}, [], id="tied", marks=pytest.mark.once),
        pytest.param(V2_LITE, ["--trust-remote-code"], id="deepseek-v2"),
    ],
)
def test_published_models_are_right(rehearse, config, flags):
    """The oldest stacks' transformers lack DeepSeek-V2, so a newer one is its reference."""
    assert rehearse(config, *flags).report()["verdict"] == "right"


@slow
@pytest.mark.once
def test_a_reference_that_cannot_be_had_is_named(rehearse, tmp_path):
    config = {**QWEN, "model_type": "invented", "architectures": ["InventedForCausalLM"]}
    offline = {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""}
    report = rehearse(config, VLLM_ASCEND_PATCHES_CACHE=str(tmp_path / "cache"), **offline).report()
    assert report["verdict"] == "not-emulated"
    assert "cannot be installed here" in report["unchecked"][0]


@slow
@pytest.mark.once
def test_it_runs_beside_the_real_torch_npu(rehearse, tmp_path):
    command = [REPO / "scripts/schemas", "--wheel", shipped_release()["torch_npu"]]
    wheel = subprocess.check_output(command, text=True, timeout=600).splitlines()[-1]
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    real = {"PYTHONPATH": str(tmp_path / "site")}
    # Without CANN it cannot even be imported, so a rehearsal that touched it would fail.
    assert subprocess.run(
        [sys.executable, "-c", "import torch"], env=real, timeout=300, check=False
    ).returncode
    assert rehearse(QWEN, **real).report()["verdict"] == "right"


@slow
@pytest.mark.parametrize(
    ("config", "flags", "kinds", "says"),
    [
        pytest.param({**QWEN, **FP8}, [], None, "fp8|KeyError", id="FP8", marks=pytest.mark.once),
        pytest.param(
            QWEN,
            ["-tp=3", "--enable-expert-parallel"],
            None,
            "heads",
            id="heads",
            marks=pytest.mark.once,
        ),
        pytest.param(
            QWEN,
            ["--max-model-len=99999"],
            None,
            "max_model_len|validation",
            id="length",
            marks=pytest.mark.once,
        ),
        pytest.param(QWEN, [], description(QWEN), "KeyError", id="unnamed", marks=pytest.mark.once),
        pytest.param(
            GLM, [], None, "Glm4Moe|glm4_moe", id="GLM", marks=pytest.mark.releases("<0.10")
        ),
    ],
)
def test_what_audit_says_cannot_start_does_not(rehearse, config, flags, kinds, says):
    stock = rehearse(config, *flags, kinds=kinds).report()["stock"]
    assert stock["verdict"] == "crash"
    assert re.search(says, stock["detail"])


@slow
@pytest.mark.releases(">=0.12")
def test_mtp_in_full_graphs_is_right_and_so_are_its_drafts(rehearse):
    report = rehearse(
        GLM,
        *("--no-enforce-eager", "--compilation-config.cudagraph_mode=FULL_DECODE_ONLY"),
        '--speculative-config={"method": "mtp", "num_speculative_tokens": 2}',
    ).report()
    drafts = report["patched"]["drafts"]
    assert (report["stock"]["verdict"], report["verdict"]) == ("crash", "right")
    assert 0 < drafts["accepted"] < drafts["scheduled"]
    assert drafts["right"] == drafts["checked"] > 0


@pytest.mark.releases(">=0.11")
def test_a_decode_node_is_rehearsed_with_a_prefill_node_of_its_own(rehearse):
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        sizes = {"prefill": {"dp_size": 4, "tp_size": 2}, "decode": {"dp_size": 1, "tp_size": 1}}
        config = {
            "kv_connector": "MooncakeConnectorV1",
            "kv_role": "kv_consumer",
            "kv_port": theirs.getsockname()[1],
            "kv_connector_extra_config": sizes,
        }
        report = rehearse(QWEN, f"--kv-transfer-config={json.dumps(config)}").report()
        assert not select.select([theirs], [], [], 0)[0]
    assert report["verdict"] == "right", report["patched"]
    assert "a prefill side in eager mode, with DP2 x TP2" in report["changed"]
    assert report["unchecked"] == ["your own prefill side: give both commands with --script"]
