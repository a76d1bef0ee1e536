"""A constant added to the bias changes no choice of the model's, but rounding it does."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")

CASES = [Case(_MTP.but(bias_offset=128), "wrong-drafts", masked=True)]
