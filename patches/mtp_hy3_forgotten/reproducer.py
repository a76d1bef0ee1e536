"""As in upstream's tutorial for Hy3, on one rank."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_WITH_MTP = in_mode("hy_v3 1 1 1 - a3 eager bfloat16 named-mtp")

CASES = [Case(_WITH_MTP, "crash", "Unsupported speculative method")]
