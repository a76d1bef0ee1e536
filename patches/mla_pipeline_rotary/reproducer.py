"""One request, so that none moves within the batch."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("deepseek_v3", pp=2, dtype="float16", requests=[[Request(11)]])

CASES = [Case(_BASE, "crash", "PPMissingLayer", masked=True)]
