"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.verify.case import Case, Launch

_JAMBA_ERRORS = "prefix caching|not correctly initialized|'num_experts'"
_TOO_NARROW = Launch("qwen3_moe", tp=2, dtype="float16", config={"moe_intermediate_size": 47})

CASES = [
    Case(
        Launch("jamba", dtype="float16"),
        "crash",
        _JAMBA_ERRORS,
        releases=["0.10.1.1", "0.10.2", "0.12.0"],  # before them, vLLM itself refuses Jamba
        refused_saying="recurrent state",
    ),
    Case(
        Launch("granitemoehybrid", dtype="float16"),
        "crash",
        "does not support prefix caching",
        releases=["0.9.2", "0.10.0"],
        refused_saying="recurrent state",
    ),
    Case(_TOO_NARROW, "crash", "AssertionError", refused_saying="Add --enable-expert-parallel"),
]
