"""One prompt fills two blocks, and comes in two chunks."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "deepseek_v3 1 1 1 - a2 eager bfloat16 mtp chunks decode-for-1x1"

CASES = [
    Case(in_mode(f"{_ROW}-mooncake"), releases=">=0.11", masked=True),
    Case(in_mode(f"{_ROW}-datadist"), releases="<0.11", masked=True),
]
