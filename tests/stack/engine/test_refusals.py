"""A refusal needs a run that shows the lack. The reproducer of unsupported-model has the others."""

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = [pytest.mark.slow, pytest.mark.needs("unsupported-model")]


def ask_for_gelu(worker):
    """As vLLM's Grok-1 does. transformers has no Grok-1, so Mixtral with GELU stands in."""
    for layer in worker.model_runner.model.modules():
        if hasattr(layer, "top_k") and hasattr(layer, "activation"):
            layer.activation = "gelu"


def test_experts_ignore_a_gelu_activation():
    plain = tiny("mixtral", quick=True, config={"hidden_act": "gelu"})
    asked = run(plain.but(probe=f"{__name__}:ask_for_gelu"), "default")
    assert asked.verdict == "wrong-output"
    assert asked.answers == run(plain, "default").answers


@pytest.mark.releases(">=0.10.1")  # earlier ones have no Llama4ForCausalLM
def test_llama_4_is_wrong_beyond_a_chunk_and_so_refused():
    long = tiny(
        "llama4_text",
        dtype="float16",
        quick=True,
        config={"attention_chunk_size": 16},
        requests=[[Request(40)]],
    )
    assert run(long, "none").verdict != "right"
    refused = run(long, "default")
    assert (refused.verdict, "--max-model-len 16" in refused.detail) == ("refused", True)
    within = long.but(requests=[[Request(7)]], options={"max-model-len": 16})
    assert run(within, "default").verdict == "right"


@pytest.mark.releases("<0.10")
def test_nothing_is_refused_under_an_engine_that_is_not_covered():
    narrow = tiny("qwen3_moe", tp=2, config={"moe_intermediate_size": 47})
    outcome = run(narrow.but(variables={"VLLM_USE_V1": "0"}), "default")
    assert "The V0 engine is not covered" in outcome.log
    assert "UnsupportedLaunchError" not in outcome.log
