"""Phi-MoE starts only with model-routing-function."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("phimoe", tp=2, dtype="float16"), hidden=True)]
