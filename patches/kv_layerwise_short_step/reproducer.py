"""The prompt has one token, and its step has no other."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PAIR = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 prefill-for-1x1-layerwise")
_WAVES = [[Request(5, 3)], [Request(1, 3)]]

CASES = [Case(replace(_PAIR, requests=_WAVES, answer_within=8), "hang", "no answer", masked=True)]
