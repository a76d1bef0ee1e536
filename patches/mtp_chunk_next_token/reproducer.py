"""The third prompt takes three steps."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

CASES = [Case(in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp chunks"), "wrong-drafts")]
