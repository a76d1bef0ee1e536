"""The factors are those of the published models."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_V3 = tiny("deepseek_v3", dtype="float16", config={"routed_scaling_factor": 2.5}, quick=True)
_IN_GRAPHS = _V3.but(tp=2, expert_parallel=True, soc="a3", eager=False)

CASES = [
    Case(_V3),
    Case(_IN_GRAPHS.but(config={"routed_scaling_factor": 16.0}), alone=False, exchange="mc2"),
]
