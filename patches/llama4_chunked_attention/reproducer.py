"""Any launch meets it."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("llama4_text", dtype="float16"), "crash", "AssertionError")]
