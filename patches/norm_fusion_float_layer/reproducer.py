"""The experts are in W8A8, and attention is in float."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("qwen3_moe", w8a8=True, quick=True), "crash", "next_need_quant_fusion_linear")]
