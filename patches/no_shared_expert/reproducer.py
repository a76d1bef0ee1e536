"""DeepSeek's block unpacks a pair, and GLM's does not."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("deepseek_v3", dtype="float16", config={"n_shared_experts": 0})

CASES = [
    Case(_BASE, "crash", "all_reduce_merge|'NoneType' object is not callable"),
    Case(
        _BASE.but(model="dots1", eager=False),
        "crash",
        "undefined local variable|into a tuple of 2",
        releases=">=0.10",
    ),
    Case(
        _BASE.but(model="glm4_moe"),
        "crash",
        "shared_output|'NoneType' object is not callable",
        releases=">=0.10.1,!=0.10.2",
    ),
]
