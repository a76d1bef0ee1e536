"""The factors are those of the published models."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [
    Case(Launch("deepseek_v3", dtype="float16", config={"routed_scaling_factor": 2.5})),
    Case(Launch("deepseek_v3", tp=2, dtype="float16", config={"routed_scaling_factor": 16.0})),
]
