"""A constant added to the bias changes no choice of the model's, but rounding it does."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny, tiny_under_torchair

_BASE = tiny("deepseek_v3", dtype="bfloat16", config={"bias_offset": 32})

CASES = [
    Case(_BASE, releases="<0.23"),
    Case(_BASE.but(model="glm4_moe"), releases=">=0.23"),
    Case(
        tiny_under_torchair(dtype="bfloat16", config={"bias_offset": 32}),
        releases="<0.12",
        masked=True,
        alone=False,
    ),
]
