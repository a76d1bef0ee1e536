"""Mixtral lacks a table. Qwen2-MoE, Hunyuan and OLMoE have layers without a name."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_NOT_FOUND = "KeyError|packed_modules_mapping"

CASES = [
    Case(tiny("mixtral", w8a8=True), "crash", _NOT_FOUND, releases="!=0.11.0"),
    Case(tiny("qwen2_moe", tp=2, w8a8=True), "crash", _NOT_FOUND, releases="!=0.11.0"),
    Case(tiny("olmoe", tp=2, w8a8=True), "crash", _NOT_FOUND, releases="==0.11.0"),
]
