"""Mixtral lacks a table. Qwen2-MoE and Hunyuan also have layers without a name."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [
    Case(tiny("mixtral", w8a8=True), "crash", "KeyError|packed_modules_mapping"),
    Case(tiny("qwen2_moe", tp=2, w8a8=True), "crash", "KeyError|packed_modules_mapping"),
]
