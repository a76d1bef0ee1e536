"""Each kind of step under a sliding window. The reproducer has plain prefill and decode."""

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = [pytest.mark.slow, pytest.mark.needs("sliding-window-ignored")]
BASE = tiny(
    "mixtral",
    dtype="float16",
    config={"sliding_window": 32},
    requests=[[Request(300), Request(29), Request(5)]],
    quick=True,
)
NGRAM = {"method": "ngram", "num_speculative_tokens": 3, "prompt_lookup_min": 1}
CHUNKS = {
    "enable-chunked-prefill": True,
    "max-num-batched-tokens": 48,
    "additional-config": {"ascend_scheduler_config": {"enabled": False}},
}


@pytest.mark.parametrize(
    "changes",
    [
        {"options": CHUNKS, "dtype": "bfloat16"},
        {"eager": False, "tp": 2},
        {"model": "cohere2", "dtype": "float32"},
        {"options": {"speculative-config": NGRAM}},
    ],
    ids=["chunked prefill", "graphs", "some layers", "drafts"],
)
def test_it_holds(changes):
    outcome = run(BASE.but(**changes), "default")
    assert outcome.verdict == "right", outcome.detail


def test_it_holds_after_a_hit_in_the_prefix_cache(monkeypatch):
    from vllm import LLM

    generate = LLM.generate

    def twice(*args, **kwargs):
        generate(*args, **kwargs)
        outputs = generate(*args, **kwargs)
        assert outputs[0].num_cached_tokens == 256
        return outputs

    monkeypatch.setattr(LLM, "generate", twice)  # the ranks are forked from here
    scheduler = {"ascend_scheduler_config": {"enabled": True}}  # it has a step of this kind
    outcome = run(BASE.but(options={"additional-config": scheduler}), "default")
    assert outcome.verdict == "right", outcome.detail


@pytest.mark.releases("<0.10.1")
def test_a_context_within_the_window_keeps_its_bits():
    within = BASE.but(config={"sliding_window": 512})
    patched = run(within, "sliding-window-ignored")
    assert (patched.verdict, patched.answers) == ("right", run(within, "none").answers)
