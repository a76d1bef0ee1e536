"""Mixtral lacks a table. Qwen2-MoE and Hunyuan also have layers without a name."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [
    Case(Launch("mixtral", w8a8=True), "crash", "KeyError|packed_modules_mapping"),
    Case(Launch("qwen2_moe", tp=2, w8a8=True), "crash", "KeyError|packed_modules_mapping"),
]
