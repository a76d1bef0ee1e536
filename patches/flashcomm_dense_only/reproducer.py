"""Only a step of over 1000 tokens is cut."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_ON = {"VLLM_ASCEND_ENABLE_FLASHCOMM": "1", "VLLM_ASCEND_ENABLE_DENSE_OPTIMIZE": "1"}
_LONG = tiny("mixtral", tp=2, expert_parallel=True, dtype="float16", requests=[[Request(1002, 2)]])

CASES = [Case(_LONG.but(variables=_ON, quick=True), refused_saying="only dense models")]
