"""The patches under LoRA's wrappers: requests with an adapter, beside one without."""

import functools
import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.judge import score
from vllm_ascend_patches.lab.runner import run

pytestmark = pytest.mark.slow
RANK = 8


def write_adapter(base, folder, is_target):
    """Also the checkpoint with the adapter merged in, for the reference."""
    merged = shutil.copytree(base, folder / "merged")
    weights, adapter = load_file(merged / "model.safetensors"), {}
    generator = torch.Generator().manual_seed(0)
    for name, weight in weights.items():
        if name.endswith(".weight") and weight.dim() == 2 and is_target(name):
            a = torch.randn(RANK, weight.shape[1], generator=generator) / RANK**0.5
            b = torch.randn(len(weight), RANK, generator=generator) * weight.std() / 2
            b *= weight.any(1, keepdim=True)  # no layer may write the routers' channels
            weight.add_(b @ a)
            module = f"base_model.model.{name.removesuffix('.weight')}"
            adapter.update({f"{module}.lora_A.weight": a, f"{module}.lora_B.weight": b})
    save_file(weights, merged / "model.safetensors", {"format": "pt"})
    save_file(adapter, folder / "adapter_model.safetensors")
    targets = sorted({name.split(".")[-3] for name in adapter})
    settings = {"r": RANK, "lora_alpha": RANK, "target_modules": targets}
    (folder / "adapter_config.json").write_text(json.dumps(settings))
    return merged


@pytest.fixture
def with_adapter(tmp_path, monkeypatch):
    """Runs three requests, of which the second names no adapter."""

    def start(model, is_target, **layout):
        from vllm import LLM
        from vllm.lora.request import LoRARequest

        options = {"enable-lora": True, "max-lora-rank": RANK}
        experiment = tiny(model, dtype="float16", options=options, quick=True, **layout)
        _, base = checkpoint_for(experiment.launch)
        merged = write_adapter(base, tmp_path, is_target)
        adapter = LoRARequest("adapter", 1, str(tmp_path))
        generate = functools.partialmethod(LLM.generate, lora_request=[adapter, None, adapter])
        monkeypatch.setattr(LLM, "generate", generate)  # the ranks are forked from here
        return run(experiment, "default"), base, merged

    return start


def beside_the_experts(name):
    is_mlp = "shared_" in name and "_proj" in name
    return "self_attn" in name or is_mlp


def on(releases, *values):
    return pytest.param(*values, marks=pytest.mark.releases(releases))


EP = {"tp": 2, "expert_parallel": True}


@pytest.mark.parametrize(
    ("model", "layout"),
    [
        ("phimoe", {"tp": 2}),
        ("mixtral", {"config": {"sliding_window": 16}}),
        ("granitemoe", {"pp": 2}),
        on(">=0.10", "qwen2_moe", EP),
        on(">=0.10", "qwen3_moe", EP),
        on(">=0.10.1", "dots1", {**EP, "config": {"routed_scaling_factor": 2.5}}),
        on(">=0.10.1", "glm4_moe", {**EP, "soc": "a3"}),
        on(">=0.10.2", "hunyuan_v1_moe", EP),
    ],
)
def test_each_request_gets_its_own_weights(with_adapter, model, layout):
    outcome, base, merged = with_adapter(model, beside_the_experts, **layout)
    assert outcome.answers, outcome.detail
    adapted, plain = outcome.answers[::2], outcome.answers[1:2]
    assert score(base, adapted).verdict("float16") == "wrong-output"
    errors = {"adapted": score(merged, adapted), "plain": score(base, plain)}
    assert {each.verdict("float16") for each in errors.values()} == {"right"}, errors


def test_an_adapter_of_the_output_layer_adds_to_its_bias(with_adapter):
    outcome, base, merged = with_adapter("phimoe", lambda name: "lm_head" in name)
    assert outcome.answers, outcome.detail
    assert score(merged, outcome.answers[::2]).verdict("float16") == "right"
    assert score(base, outcome.answers[1:2]).verdict("float16") == "right"


@pytest.mark.needs("lora-moe-layers")
@pytest.mark.parametrize("part", [".experts.", ".gate."])
def test_an_adapter_of_the_moe_layer_is_rejected_and_not_ignored(with_adapter, part):
    outcome, _, _ = with_adapter("qwen3_moe", lambda name: part in name)
    assert "expected target modules" in outcome.detail


def test_the_known_fault_of_graphs_shows_without_experts(with_adapter):
    outcome, _, merged = with_adapter("qwen3", beside_the_experts, eager=False)
    if outcome.answers:
        assert score(merged, outcome.answers[::2]).verdict("float16") == "wrong-output"
    else:
        assert "FakeTensor" in outcome.detail or "HostReadInCapture" in outcome.detail
