"""The last stage has the drafter, and the first has the embedding."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PIPELINE = in_mode("deepseek_v3 1 2 1 - a2 eager bfloat16 mtp")

CASES = [Case(_PIPELINE, "crash", "PPMissingLayer", refused_saying="one pipeline stage")]
