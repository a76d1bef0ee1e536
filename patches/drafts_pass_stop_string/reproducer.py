"""The answers are all A. The shorter stop string is listed last, and is complete first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS

_ALL_A = {"allowed_token_ids": [1], "logprobs": None, "include_stop_str_in_output": True}
_WAVE = [Request(5, 12, _ALL_A).asking(stop=["A" * (n + 1), "A" * n]) for n in (5, 6)]
_SERVER = WORDS["3-drafts"](WORDS["ngram"](served("qwen3", [_WAVE], quick=True)))

CASES = [Case(_SERVER, masked=True)]
