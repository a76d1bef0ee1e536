"""The second layer meets it."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("hunyuan_v1_moe", dtype="float16"), "crash", "Duplicate layer name")]
