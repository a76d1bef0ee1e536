"""Mixtral's router comes before its experts, and Qwen3's after them."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("mixtral", dtype="float16", options={"enable-lora": True}, quick=True)

CASES = [
    Case(_BASE, "crash", "gate must be a BaseLayerWithLoRA|^AssertionError$"),
    Case(_BASE.but(model="qwen3_moe"), "crash", "TritonExperts", releases=">=0.12"),
]
