"""Phi-MoE starts only with model-routing-function."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("phimoe", tp=2, dtype="float16")
_WITH_LORA = _BASE.but(tp=1, options={"enable-lora": True}, quick=True)

CASES = [
    Case(_BASE, masked=True),
    Case(_WITH_LORA, masked=True, alone=False, releases="!=0.18.0"),  # there LoRA does not start
]
