"""Launches here have graphs of up to 16 tokens."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_LAUNCH = Launch("qwen3_moe", eager=False, dtype="float16", requests=[[Request(5)], [Request(7)]])

CASES = [Case(_LAUNCH, "crash", "validation error")]
