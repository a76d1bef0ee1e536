"""ngram speculation changes no token, although drafts are checked, taken and turned down."""

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = pytest.mark.slow
NGRAM = {"method": "ngram", "num_speculative_tokens": 3, "prompt_lookup_min": 1}
COUNTS = {}


def count_drafts(worker):
    def count(sampler, arguments, output):
        tokens = getattr(output, "sampled_token_ids", output)
        COUNTS["drafted"] += sum(arguments[0].num_draft_tokens)
        COUNTS["accepted"] += int((tokens >= 0).sum()) - len(tokens)

    if not COUNTS:
        COUNTS.update(drafted=0, accepted=0)
        worker.model_runner.rejection_sampler.register_forward_hook(count)
    return dict(COUNTS)


@pytest.mark.parametrize(
    ("model", "layout"),
    [
        ("qwen3", {"eager": False}),
        ("qwen3_moe", {"tp": 2, "expert_parallel": True}),
        # Before, DeepSeek answers rightly, but its runner checks other tokens than the drafts.
        pytest.param("deepseek_v3", {}, marks=pytest.mark.releases(">=0.10")),
    ],
)
def test_the_tokens_are_those_without_it(model, layout):
    requests = [[Request(60, 24), Request(5, 24), Request(90, 24)]]
    plain = tiny(model, dtype="float16", requests=requests, quick=True, **layout)
    drafting = plain.but(options={"speculative-config": NGRAM}, probe=f"{__name__}:count_drafts")
    outcome = run(drafting, "default")
    assert outcome.verdict == "right", outcome.detail
    counts = outcome.workers_after[0]["probe"]
    assert counts["drafted"] > counts["accepted"] > 0
    expected = run(plain, "default").answers
    assert [each.tokens for each in outcome.answers] == [each.tokens for each in expected]
