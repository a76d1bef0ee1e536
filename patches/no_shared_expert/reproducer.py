"""DeepSeek's block unpacks a pair, and GLM's does not."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch

_LAUNCH = Launch("deepseek_v3", dtype="float16", config={"n_shared_experts": 0})

CASES = [
    Case(_LAUNCH, "crash", "all_reduce_merge|'NoneType' object is not callable"),
    Case(
        replace(_LAUNCH, model="dots1", eager=False),
        "crash",
        "undefined local variable|into a tuple of 2",
        releases=["0.10.0", "0.12.0"],
    ),
    Case(
        replace(_LAUNCH, model="glm4_moe"),
        "crash",
        "shared_output|'NoneType' object is not callable",
        releases=["0.10.1.1", "0.12.0"],
    ),
]
