"""The factors are those of the published models."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny, tiny_under_torchair

CASES = [
    Case(
        tiny("deepseek_v3", dtype="float16", config={"routed_scaling_factor": 2.5}),
        releases="!=0.11.0",
    ),
    Case(
        tiny("deepseek_v3", tp=2, dtype="float16", config={"routed_scaling_factor": 16.0}),
        releases="!=0.11.0",
    ),
    Case(tiny_under_torchair(config={"routed_scaling_factor": 2.5}), releases=">=0.10,<0.12"),
    Case(
        tiny_under_torchair(config={"routed_scaling_factor": 2.5}),
        releases="<0.10",
        masked=True,
        alone=False,
    ),
]
