"""A start token and one word."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")

CASES = [Case(_MTP.but(requests=[[Request(2, 12)]]), "crash", "one entry a sequence")]
