"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

# With prefix caching, vLLM would stop these models before they get to what is missing.
_RECURRENT = tiny("jamba", dtype="float16", options={"enable-prefix-caching": False})
_TOO_NARROW = tiny("qwen3_moe", tp=2, dtype="float16", config={"moe_intermediate_size": 47})

CASES = [
    Case(_TOO_NARROW, "crash", "AssertionError", refused_saying="Add --enable-expert-parallel"),
    Case(_RECURRENT.but(model="granitemoehybrid"), "crash", "", refused_saying="recurrent state"),
    # Before that, vLLM itself refuses Jamba.
    Case(_RECURRENT, "crash", "", releases=">=0.10.1", refused_saying="recurrent state"),
]
