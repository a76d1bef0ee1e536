"""Qwen3-Next, with plain attention in each layer."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("qwen3_next", w8a8=True, quick=True))]
