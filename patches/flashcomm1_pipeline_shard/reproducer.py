"""On A3 the profile run is followed by a shorter one, for MC2."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_ON = {"VLLM_ASCEND_ENABLE_FLASHCOMM1": "1"}
_QWEN = tiny("qwen3_moe", soc="a3", pp=2, tp=2, expert_parallel=True, dtype="float16")

CASES = [
    Case(_QWEN.but(variables=_ON, quick=True), "crash", "query must have shape|size of tensor")
]
