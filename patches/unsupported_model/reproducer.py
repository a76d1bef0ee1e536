"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

# With prefix caching, vLLM would stop these models before they get to what is missing.
_RECURRENT = tiny("jamba", dtype="float16", options={"enable-prefix-caching": False})
_TOO_NARROW = tiny("qwen3_moe", tp=2, dtype="float16", config={"moe_intermediate_size": 47})

# The runner takes every layer with a cache for attention, or allocates no state for a Mamba layer.
_NO_STATE = "^AssertionError$|Some layers are not correctly initialized"

CASES = [
    Case(_TOO_NARROW, "crash", "AssertionError", refused_saying="Add --enable-expert-parallel"),
    Case(
        _RECURRENT.but(model="granitemoehybrid"),
        "crash",
        _NO_STATE,
        releases="<0.18",
        refused_saying="recurrent",
    ),
    # Earlier, vLLM itself refuses Jamba. Later, its MoE layer fails before it gets that far.
    Case(_RECURRENT, "crash", _NO_STATE, releases=">=0.10.1,<0.11", refused_saying="recurrent"),
]
