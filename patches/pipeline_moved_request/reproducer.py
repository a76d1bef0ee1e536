"""Two requests share their steps. The first ends, and the second takes its row."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_REQUESTS = [[Request(5, 2), Request(10, 4)]]

CASES = [Case(tiny("mixtral", pp=2, dtype="float16", requests=_REQUESTS, quick=True))]
