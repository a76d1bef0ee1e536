"""A plain request shows that the pair works. The next one asks for two answers."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PAIR = in_mode("mixtral 1 1 1 - a2 eager float16 decode-for-1x1-layerwise")
_WAVES = [[Request(5, 2)], [Request(9, 2, {"n": 2, "temperature": 1, "seed": 1})]]

CASES = [
    Case(
        replace(_PAIR, requests=_WAVES),
        "hang",
        "several-answers.*no answer",
        refused_saying="one answer a request",
    )
]
