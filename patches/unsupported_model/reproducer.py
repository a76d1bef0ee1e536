"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.verify.case import Case, Launch

_TOO_NARROW = Launch("qwen3_moe", tp=2, dtype="float16", config={"moe_intermediate_size": 47})

CASES = [
    Case(Launch("jamba", dtype="float16"), "crash", refused_saying="recurrent state"),
    Case(_TOO_NARROW, "crash", "AssertionError", refused_saying="Add --enable-expert-parallel"),
]
