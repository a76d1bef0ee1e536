"""vllm-ascend 0.10.1rc1 takes MC2 only from 16 ranks on; later releases on A3 from two."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_SIXTEEN = tiny("qwen2_moe", tp=16, expert_parallel=True, dtype="float16", quick=True)
_TWO = tiny("dots1", soc="a3", tp=2, expert_parallel=True)

CASES = [
    Case(_SIXTEEN, exchange="mc2", releases="<0.10.2"),
    Case(_TWO, exchange="mc2", releases=">=0.10.2"),
    Case(
        _TWO.but(eager=False, dtype="float16"),
        exchange="mc2",
        releases=">=0.10.2",
    ),
]
