"""Two experts on two ranks."""

from vllm_ascend_patches.verify.case import Case, Launch

_TWO = {"num_experts": 2, "num_experts_per_tok": 1}
_LAUNCH = Launch("qwen3_moe", tp=2, expert_parallel=True, w8a8=True, config=_TWO)

CASES = [Case(_LAUNCH, "crash", "npu_dynamic_quant")]
