"""`verify --device npu`, with the emulator standing in for the device."""

import json

import pytest

from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.emulator.operators.waivers import Waiver
from vllm_ascend_patches.lab.device import shadow
from vllm_ascend_patches.lab.device.hardware import at_full_size
from vllm_ascend_patches.lab.device.report import OPERATOR_EXPERIMENTS
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = [pytest.mark.slow, pytest.mark.needs("shared-moe-registration")]
# The rest are calls that vllm-ascend makes with any model.
OF_SIZE = {each.name for each in list(Waiver)[: list(Waiver).index(Waiver.PERMUTE_TYPES)]}


def test_the_report(tmp_path, capfd):
    file = tmp_path / "report.json"
    ids = ["phimoe-head-bias", "shared-moe-registration"]
    assert main(["verify", "--device=npu", f"--results={file}", *ids]) == 0
    assert "Nothing ran on an NPU" in capfd.readouterr().out
    report = json.loads(file.read_text())
    assert (report["schema"], report["emulated"]) == (1, True)
    assert set(report) >= {"version", "installed", "devices", "launches", "operators", "patches"}
    assert set(report["devices"]) == {"number", "name", "soc"}
    assert set(report["launches"][0]) >= {"case", "verdict", "detail"}
    assert set(report["operators"][0]) == {"name", "result", "calls", "error", "problem"}
    agreeing = {each["name"] for each in report["operators"] if each["result"] == "agrees"}
    assert {"npu_grouped_matmul", "npu_dynamic_quant", "_npu_reshape_and_cache"} <= agreeing
    bias, registration = report["patches"]
    assert (bias["result"], registration["reason"]) == ("passed", "needs A3")
    assert main(["verify", "--device=npu", f"--results={file}"]) == 2  # it overwrites no report


def spoil_an_operator(worker):
    import torch_npu

    if not vars(worker).setdefault("is_spoilt", False):
        real, worker.is_spoilt = torch_npu.npu_swiglu, True
        torch_npu.npu_swiglu = lambda *args, **kwargs: 1.1 * real(*args, **kwargs)
    return shadow.probe(worker)


def test_an_operator_that_differs_is_found():
    experiment = OPERATOR_EXPERIMENTS[0].but(probe=f"{__name__}:spoil_an_operator")
    outcome = run(experiment, "default")
    assert outcome.workers_after, outcome.detail
    operators = outcome.workers_after[0]["probe"]["operators"]
    assert [name for name, each in operators.items() if each["error"] > 0.02] == ["npu_swiglu"]


@pytest.mark.parametrize("model", ["deepseek_v3", "glm4_moe"])
def test_a_full_size_launch_needs_no_waiver(model):
    small = tiny(model, tp=2, expert_parallel=True, w8a8=True, probe=f"{shadow.__name__}:probe")
    outcome = run(at_full_size(small, "a3"), "default")
    assert outcome.verdict == "right", outcome.detail
    assert "GPU KV cache size: 1,152 tokens" in outcome.log  # a full batch, and not the whole card
    assert not OF_SIZE & set(outcome.workers_after[0]["probe"]["waivers"])
