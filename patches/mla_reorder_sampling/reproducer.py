"""The first request ends. The third takes its row, and is then swapped behind the second."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_WAVE = [Request(5, 2), Request(9).asking(temperature=2, seed=1), Request(7)]

CASES = [Case(served("deepseek_v3", [_WAVE], options={"max-num-seqs": 2}, quick=True))]
