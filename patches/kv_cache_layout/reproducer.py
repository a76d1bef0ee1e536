"""Both nodes have one rank."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "mixtral 1 1 1 - a2 eager bfloat16 decode-for-1x1"

CASES = [
    Case(in_mode(f"{_ROW}-mooncake"), masked=True, alone=False),
    Case(in_mode(f"{_ROW}-datadist"), "crash", "aligned to 2M"),
]
