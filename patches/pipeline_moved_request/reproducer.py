"""Two requests share their steps. The first ends, and the second takes its row."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_REQUESTS = [[Request(5, 2), Request(10, 4)]]

_BASE = tiny("mixtral", pp=2, dtype="float16", requests=_REQUESTS, quick=True)
_CHUNKS = {"max-num-batched-tokens": 8}
_IN_ITS_PROMPT = _BASE.but(requests=[[Request(5, 2), Request(40, 4)]], options=_CHUNKS)

CASES = [Case(_BASE, releases="<0.18"), Case(_IN_ITS_PROMPT, masked=True, releases=">=0.18")]
