"""Launches here have graphs of up to 16 tokens."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", eager=False, dtype="float16", requests=[[Request(5)], [Request(7)]])

CASES = [Case(_BASE, "crash", "validation error")]
