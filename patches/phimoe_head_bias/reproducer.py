"""Phi-MoE starts only with model-routing-function."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("phimoe", tp=2, dtype="float16"), masked=True)]
