"""The launch fails either way: unpatched after loading, and without saying why."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import tiny

_BASE = rebalancing(tiny("qwen3_moe", tp=2, w8a8=True))
# An engine in a process of its own is slow to report the failure, which then looks like a hang.
_IN_ONE_PROCESS = {"VLLM_ENABLE_V1_MULTIPROCESSING": "0"}

CASES = [
    Case(
        _BASE.but(tp=1, pp=2, variables=_IN_ONE_PROCESS),
        fails_as="crash",
        saying="'PPMissingLayer' object has no attribute 'mlp'",
        releases="<0.13",
        refused_saying="needs one pipeline stage",
    ),
    Case(
        _BASE.but(expert_parallel=False),
        fails_as="crash",
        saying="TypeError|'NoneType' object has no attribute|has no attribute 'moe_load'",
        releases="<0.18",
        refused_saying="needs --enable-expert-parallel",
    ),
    Case(
        _BASE.but(pp=2, variables=_IN_ONE_PROCESS),
        fails_as="crash",
        saying="'PPMissingLayer' object has no attribute 'mlp'",
        releases=">=0.13",
        refused_saying="needs one pipeline stage",
    ),
    Case(
        rebalancing(_BASE, init_redundancy_expert=3),
        fails_as="crash",
        saying="expected sequence of length 9",
        releases=">=0.13,<0.23",
        refused_saying="to 0 plus a multiple of 2",
    ),
]
