"""Two samples that would each end at once, but for min_tokens."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_FIELDS = {"n": 2, "temperature": 1, "logit_bias": {"0": 30}, "min_tokens": 3, "ignore_eos": False}

CASES = [Case(served("qwen3", [[Request(5, 6, _FIELDS)]]), masked=True)]
