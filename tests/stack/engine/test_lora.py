"""The patches under LoRA's wrappers: requests with an adapter, beside one without."""

import pytest

from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.judge import score
from vllm_ascend_patches.lab.runner import run

pytestmark = pytest.mark.slow
BESIDE_THE_EXPERTS = r"self_attn|shared_\w+\.\w+_proj"


def with_adapter(model, targets, **layout):
    """Three requests, of which the second names no adapter."""
    requests = [Request(5).asking(model=targets), Request(11), Request(23).asking(model=targets)]
    options = {"enable-lora": True, "max-lora-rank": 8}
    return tiny(model, dtype="float16", requests=[requests], options=options, quick=True, **layout)


def assert_each_gets_its_own_weights(experiment):
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.detail
    as_if_plain = [each._replace(adapter=None) for each in outcome.answers if each.adapter]
    _, base = checkpoint_for(experiment.launch)
    assert score(base, as_if_plain).verdict("float16") == "wrong-output"
    return outcome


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
def test_each_request_gets_its_own_weights(model, layout):
    assert_each_gets_its_own_weights(with_adapter(model, BESIDE_THE_EXPERTS, **layout))


def test_an_adapter_of_the_output_layer_adds_to_its_bias():
    assert_each_gets_its_own_weights(with_adapter("phimoe", "lm_head"))


@pytest.mark.needs("lora-moe-layers")
@pytest.mark.parametrize("part", [r"\.experts\.", r"\.gate\."])
def test_an_adapter_of_the_moe_layer_is_rejected_and_not_ignored(part):
    assert "expected target modules" in run(with_adapter("qwen3_moe", part), "default").detail


@pytest.mark.needs("lora-with-mla")
@pytest.mark.parametrize("part", ["o_proj", "kv_b_proj"])
def test_an_adapter_that_deepseek_would_bypass_is_rejected(part):
    assert "expected target modules" in run(with_adapter("deepseek_v3", part), "default").detail


@pytest.mark.releases("<0.10.2")
def test_deepseek_without_lora_says_so():
    outcome = run(with_adapter("deepseek_v3", "o_proj"), "default")
    assert outcome.verdict == "refused"
    assert "does not support LoRA yet" in outcome.detail


def test_two_adapters_share_the_replayed_graphs():
    requests = [Request(5, 9).asking(model="self_attn"), Request(7, 12), Request(20, 4)]
    requests += [Request(3, 7).asking(model="embed_tokens|lm_head|o_proj")]
    experiment = with_adapter("mixtral", "", eager=False)
    experiment = experiment.but(requests=[requests], options={"max-loras": 2})
    assert assert_each_gets_its_own_weights(experiment).names("replay")
