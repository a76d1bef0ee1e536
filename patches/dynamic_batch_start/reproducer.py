"""Prompts in chunks. The wheel has no table of costs, so the budget of a step stays the same."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.sweep.modes import WORDS

_IN_CHUNKS = WORDS["chunks"](tiny("qwen3", dtype="float16", quick=True))

CASES = [Case(WORDS["dynamic-batch"](_IN_CHUNKS), "crash", "hash_block_size")]
