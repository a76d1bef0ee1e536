"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.verify.case import Case, Launch

_JAMBA_ERRORS = "VLLM_USE_V1=1 is not|prefix caching|not correctly initialized|'num_experts'"
_TOO_NARROW = Launch("qwen3_moe", tp=2, dtype="float16", config={"moe_intermediate_size": 47})

CASES = [
    Case(
        Launch("jamba", dtype="float16"), "crash", _JAMBA_ERRORS, refused_saying="recurrent state"
    ),
    Case(_TOO_NARROW, "crash", "AssertionError", refused_saying="Add --enable-expert-parallel"),
]
