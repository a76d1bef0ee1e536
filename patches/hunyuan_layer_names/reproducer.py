"""The second layer meets it."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("hunyuan_v1_moe", dtype="float16"), "crash", "Duplicate layer name")]
