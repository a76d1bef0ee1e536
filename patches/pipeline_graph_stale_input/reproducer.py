"""Each decode step is a replay."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("mixtral", pp=2, eager=False, dtype="float16"))]
