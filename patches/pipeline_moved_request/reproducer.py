"""Two requests share their steps. The first ends, and the second takes its row."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_REQUESTS = [[Request(5, 2), Request(10, 4)]]

CASES = [Case(Launch("mixtral", pp=2, dtype="float16", requests=_REQUESTS, quick=True))]
