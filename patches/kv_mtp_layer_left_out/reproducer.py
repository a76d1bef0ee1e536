"""Both nodes draft."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PAIR = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp decode-for-1x1-mooncake")

CASES = [Case(_PAIR, "wrong-drafts", masked=True)]
