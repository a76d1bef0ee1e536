"""With top_k 1, a draft that hits has all the probability."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS

_SAMPLED = {"temperature": 1, "top_k": 1, "logprobs": None}
_WAVE = [Request(length, 24, _SAMPLED) for length in (60, 5, 90)]

CASES = [Case(WORDS["ngram"](served("qwen3", [_WAVE], quick=True)), masked=True)]
