"""Unpatched, each replay rotates by the positions of the capture."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_FULL = {"compilation-config": {"cudagraph_mode": "FULL", "cudagraph_capture_sizes": [4]}}

CASES = [Case(tiny("deepseek_v3", eager=False, dtype="float16", options=_FULL, quick=True))]
