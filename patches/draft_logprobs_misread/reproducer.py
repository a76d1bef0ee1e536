"""The first request repeats itself, so ngram drafts for it. The second has log-probabilities."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS

_REPEATING = Request(
    9, 12, {"prompt": [3, 4, 5] * 3, "allowed_token_ids": [3, 4], "logprobs": None}
)
_SERVER = served("qwen3", [[_REPEATING, Request(7, 12, {"logprobs": 2})]], quick=True)

CASES = [Case(WORDS["ngram"](_SERVER), "crash", "only integer scalar arrays", masked=True)]
