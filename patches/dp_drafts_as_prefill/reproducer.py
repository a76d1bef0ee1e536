"""One rank goes idle while the other still checks drafts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_UNDER_DP = in_mode("deepseek_v3 2 1 1 - a2 eager bfloat16 mtp")

CASES = [Case(_UNDER_DP, "hang", "different collectives", masked=True)]
