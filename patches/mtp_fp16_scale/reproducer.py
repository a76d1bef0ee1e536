"""The factor is the published model's."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_FP16 = in_mode("deepseek_v3 1 1 1 - a2 eager float16 mtp")

CASES = [
    Case(_FP16, "wrong-drafts", releases=">=0.12"),
    Case(_FP16, "wrong-drafts", releases="<0.12", masked=True),
]
