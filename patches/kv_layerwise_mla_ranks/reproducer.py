"""The prefill node has two ranks, and the decode node one."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PAIR = in_mode("deepseek_v3 1 1 2 - a2 eager bfloat16 prefill-for-1x1-layerwise")

CASES = [Case(_PAIR, "hang", "no answer", masked=True)]
