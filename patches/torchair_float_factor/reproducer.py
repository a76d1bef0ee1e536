"""transformers reads the published factor of 40 as 40.0."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_V3 = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 torchair")

CASES = [Case(_V3, "crash", "slice", alone=False)]
