"""The name that later releases have."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_NAMED = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 named-mtp")

CASES = [
    Case(_NAMED, "crash", "not supported with Speculative Decoding", releases="<0.10"),
    Case(_NAMED, "crash", "validation error for SpeculativeConfig", releases=">=0.10"),
]
