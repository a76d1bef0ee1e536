"""The long prompt soon has its last token, and so gets drafts. The short one gets none."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 2,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
_UNEVEN = tiny(
    "deepseek_v3",
    dtype="bfloat16",
    requests=[[Request(200, 8), Request(5, 8)]],
    options={"speculative-config": _NGRAM},
    quick=True,
)

CASES = [Case(_UNEVEN, "crash", "^AssertionError$")]
