"""A block that sums by itself, a shared expert of another name, and a gate in attention."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import CONFIGS, as_published

_ON = {"VLLM_ASCEND_ENABLE_FLASHCOMM1": "1"}
_DOTS = tiny("dots1", soc="a3", tp=2, expert_parallel=True, dtype="float16", variables=_ON)
_TRINITY = as_published(_DOTS.but(dtype="bfloat16", quick=True), CONFIGS["afmoe"])

CASES = [
    Case(_DOTS, exchange="mc2", releases=">=0.12,<0.23"),
    Case(_DOTS.but(model="qwen2_moe", soc="a2"), exchange="all-gather", releases="<0.18"),
    Case(_TRINITY, "crash", "size of tensor", masked=True, alone=False, releases=">=0.12"),
    Case(_DOTS, "crash", "query must have shape", exchange="mc2", releases="<0.12"),
    Case(_DOTS.but(model="hunyuan_v1_moe"), "crash", "size of tensor", releases=">=0.23"),
]
