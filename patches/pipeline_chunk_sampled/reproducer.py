"""The prompt takes three steps."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_CHUNKS = {"max-num-batched-tokens": 8}
_BASE = tiny("qwen3", pp=2, dtype="float16", requests=[[Request(20, 4)]], quick=True)

CASES = [Case(_BASE.but(options=_CHUNKS))]
