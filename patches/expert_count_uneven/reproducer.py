"""Fifteen experts on two ranks."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_TWO = tiny("deepseek_v3", tp=2, expert_parallel=True, dtype="float16")
_MIXTRAL = _TWO.but(model="mixtral", config={"num_local_experts": 15})

CASES = [
    Case(_MIXTRAL, releases=">=0.10.1,<0.13"),
    Case(
        _TWO.but(config={"n_routed_experts": 15}),
        fails_as="crash",
        saying="invalid for input of size 15",
        releases="<0.11",
    ),
    Case(_MIXTRAL, "crash", "expected sequence of length 8", releases=">=0.13,<0.18"),
    Case(_MIXTRAL, "crash", "index 7 is out of bounds", releases=">=0.18"),
]
