"""Any launch meets it."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("ernie4_5_moe", dtype="float16"), "crash", "e_score_correction_bias")]
