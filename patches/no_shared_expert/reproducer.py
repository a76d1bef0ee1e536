"""DeepSeek's block unpacks a pair, and GLM's does not."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch

_LAUNCH = Launch("deepseek_v3", dtype="float16", config={"n_shared_experts": 0})

CASES = [
    Case(_LAUNCH, "crash"),
    Case(replace(_LAUNCH, model="dots1", eager=False), "crash", releases=["0.10.0", "0.12.0"]),
    Case(replace(_LAUNCH, model="glm4_moe"), "crash", releases=["0.10.1.1", "0.12.0"]),
]
