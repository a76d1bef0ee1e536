"""Each refusal of a format has a run that shows the lack, on weights that are in that format."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from vllm_ascend_patches.lab import runner
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import tiny

pytestmark = [pytest.mark.slow, pytest.mark.needs("format-not-in-release")]
INT8 = {"num_bits": 8, "type": "int", "strategy": "channel", "symmetric": True}
FP8 = {**INT8, "type": "float"}
INT4 = {**INT8, "num_bits": 4, "strategy": "group", "group_size": 16}


def compressed(weights, layout, *, inputs=True):
    activations = {**weights, "strategy": "token", "dynamic": True} if inputs else None
    group = {"targets": ["Linear"], "weights": weights, "input_activations": activations}
    settings = {"format": layout, "config_groups": {"all": group}, "ignore": ["re:.*_attn.*"]}
    return {"quant_method": "compressed-tensors", **settings}


def named_as(settings):
    options = {"hf-overrides": {"quantization_config": settings}}
    return tiny("qwen3", dtype="bfloat16", options=options, quick=True)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """An experiment whose MLPs are in W8A8. The reference gets them dequantized."""

    def write(scheme, layout, dtype, largest):
        experiment = tiny("qwen3", dtype="bfloat16", quick=True)
        source, _ = checkpoint_for(experiment.launch)
        served, twin = (shutil.copytree(source, tmp_path / name) for name in ("served", "twin"))
        weights = load_file(source / "model.safetensors")
        floats = dict(weights)
        for name in [name for name in weights if ".mlp." in name]:
            scale = (weights[name].abs().amax(1, keepdim=True) / largest + 1e-9).bfloat16()
            steps = (weights[name] / scale).clamp(-largest, largest)
            weights[name] = (steps if dtype.is_floating_point else steps.round()).to(dtype)
            weights[f"{name}_scale"] = scale
            floats[name] = weights[name].float() * scale
        save_file(weights, served / "model.safetensors", {"format": "pt"})
        save_file(floats, twin / "model.safetensors", {"format": "pt"})
        config = json.loads((served / "config.json").read_text())
        config["quantization_config"] = compressed(scheme, layout)
        (served / "config.json").write_text(json.dumps(config))
        monkeypatch.setattr(runner, "checkpoint_for", lambda launch: (served, twin))
        return experiment

    return write


def assert_fails_and_is_refused(experiment, saying):
    assert runner.run(experiment, "none").verdict in ("crash", "wrong-output")
    refused = runner.run(experiment, "default")
    assert refused.verdict == "refused", refused.detail
    assert saying in refused.detail
    assert "loads here: ascend" in refused.detail


@pytest.mark.releases("<0.12")
def test_int8_is_refused_where_it_does_not_load(stored):
    experiment = stored(INT8, "int-quantized", torch.int8, 127)
    assert_fails_and_is_refused(experiment, "compressed-tensors weights")


@pytest.mark.releases(">=0.12")
def test_int8_is_served_where_it_loads(stored):
    outcome = runner.run(stored(INT8, "int-quantized", torch.int8, 127), "default")
    assert outcome.verdict == "right", outcome.detail


@pytest.mark.releases(">=0.12")
def test_fp8_would_be_taken_for_int8(stored):
    experiment = stored(FP8, "float-quantized", torch.float8_e4m3fn, 448)
    assert runner.run(experiment, "none").verdict == "wrong-output"
    refused = runner.run(experiment, "default")
    assert (refused.verdict, "W8A8 (float" in refused.detail) == ("refused", True)


@pytest.mark.parametrize(
    "settings",
    [
        {"quant_method": "awq", "bits": 4, "group_size": 16, "zero_point": True},
        {"quant_method": "gptq", "bits": 4, "group_size": 16, "desc_act": False, "sym": True},
        compressed(INT4, "pack-quantized", inputs=False),
        compressed(INT8, "pack-quantized", inputs=False),
    ],
    ids=["AWQ", "GPTQ", "W4A16", "W8A16"],
)
def test_these_fail_before_a_weight_is_read(settings):
    assert_fails_and_is_refused(named_as(settings), f"cannot load {settings['quant_method']}")
