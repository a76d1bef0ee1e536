"""The factors are those of the published models."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [
    Case(tiny("deepseek_v3", dtype="float16", config={"routed_scaling_factor": 2.5})),
    Case(tiny("deepseek_v3", tp=2, dtype="float16", config={"routed_scaling_factor": 16.0})),
]
