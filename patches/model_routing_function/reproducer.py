"""Both need the default set: Phi-MoE for its head, Llama 4 for its attention."""

from vllm_ascend_patches.verify.case import Case, Launch

_LLAMA = Launch("llama4_text", soc="a3", tp=2, expert_parallel=True, dtype="float16")

CASES = [
    Case(Launch("phimoe", dtype="float16"), "crash", "global_num_experts", hidden=True),
    Case(_LLAMA, "crash", "global_num_experts", releases=["0.10.1.1", "0.10.2"], hidden=True),
]
