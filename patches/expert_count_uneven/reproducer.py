"""Fifteen experts on two ranks."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch

_TWO = Launch("deepseek_v3", tp=2, expert_parallel=True, dtype="float16")
_MIXTRAL = replace(_TWO, model="mixtral", config={"num_local_experts": 15})

CASES = [
    Case(_MIXTRAL, releases=["0.10.1.1", "0.10.2", "0.12.0"]),
    Case(
        replace(_TWO, config={"n_routed_experts": 15}),
        fails_as="crash",
        saying="invalid for input of size 15",
        releases=["0.9.2", "0.10.0", "0.10.1.1", "0.10.2"],
    ),
]
