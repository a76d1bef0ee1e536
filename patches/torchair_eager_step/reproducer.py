"""A prompt of one token counts as a decode. Later requests start while earlier ones decode."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "deepseek_v2 1 1 1 - a2 eager bfloat16 torchair"

CASES = [
    Case(in_mode(_ROW).but(requests=[[Request(1, 6), Request(5, 4)]]), releases=">=0.10"),
    Case(in_mode(f"{_ROW} chunks"), releases="==0.10.0"),
    Case(in_mode(f"{_ROW} chunks"), "crash", "decode_hs_or_q_c", releases="<0.10", masked=True),
]
