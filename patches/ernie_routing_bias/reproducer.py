"""ERNIE-4.5-21B-A3B, in its published shape."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import CONFIGS, as_published

CASES = [Case(as_published(tiny("ernie4_5_moe", dtype="bfloat16"), CONFIGS["ernie4_5_moe"]))]
