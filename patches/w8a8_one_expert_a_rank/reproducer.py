"""Two experts on two ranks."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_TWO = {"num_experts": 2, "num_experts_per_tok": 1}
_BASE = tiny("qwen3_moe", tp=2, expert_parallel=True, w8a8=True, config=_TWO)

CASES = [
    Case(_BASE, "crash", "npu_dynamic_quant", releases="<0.11"),
    Case(_BASE.but(soc="a3"), "crash", "npu_dynamic_quant", releases=">=0.11"),
]
