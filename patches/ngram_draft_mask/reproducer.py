"""With 256 tokens in the vocabulary, a long prompt soon has the last one, and so gives a draft."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 3,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
_BASE = tiny(
    "qwen3_moe",
    dtype="float16",
    requests=[[Request(60, 16), Request(5, 16), Request(90, 12)]],
    options={"speculative-config": _NGRAM},
    quick=True,
)

CASES = [Case(_BASE, "crash", "^AssertionError$")]
