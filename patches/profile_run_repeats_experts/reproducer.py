"""A2 takes MC2 from 16 ranks on. On A3 a mask hides the profile run's tokens."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.layouts import in_layout

_SIXTEEN = in_layout("deepseek_v3", "2 1 8 EP a2 eager w8a8")

CASES = [Case(_SIXTEEN, "crash", "repeated expert_ids")]
