"""The adapter is loaded at start-up, as with --lora-modules."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.sweep.modes import WORDS

_BASE = WORDS["lora-of-experts"](tiny("qwen2_moe", dtype="float16", quick=True))

CASES = [Case(_BASE, masked=True, refused_saying="no LoRA for routed experts")]
