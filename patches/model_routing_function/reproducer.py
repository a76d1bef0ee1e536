"""Llama 4 needs the default set, for its attention."""

from vllm_ascend_patches.verify.case import Case, Launch

_LLAMA = Launch("llama4_text", soc="a3", tp=2, expert_parallel=True, dtype="float16")

CASES = [
    Case(Launch("phimoe", dtype="float16"), "crash", "global_num_experts"),
    Case(_LLAMA, "crash", "global_num_experts", hidden=True),
]
