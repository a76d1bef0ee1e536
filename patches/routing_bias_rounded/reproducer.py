"""A constant added to the bias changes no choice of the model's, but rounding it does."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("deepseek_v3", dtype="bfloat16", config={"bias_offset": 32}))]
