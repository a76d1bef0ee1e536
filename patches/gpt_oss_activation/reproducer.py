"""The contexts stay within the sliding window."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("gpt_oss", dtype="float16", config={"sliding_window": 64}, quick=True))]
