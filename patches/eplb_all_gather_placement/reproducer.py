"""On A2, fewer than 16 ranks always take all-gather."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("qwen3_moe", tp=2, w8a8=True)
_GRAPH = _BASE.but(eager=False)

CASES = [
    Case(
        with_map(_BASE, shuffled_map(ranks=2, redundant=4)), exchange="all-gather", releases="<0.13"
    ),
    Case(rebalancing(_GRAPH), exchange="all-gather", releases="<0.13"),
    Case(with_map(_BASE, shuffled_map(ranks=2)), exchange="all-gather", releases=">=0.13"),
    Case(
        rebalancing(_GRAPH, init_redundancy_expert=2),
        fails_as="crash",
        saying="out of bounds",
        exchange="all-gather",
        releases=">=0.13",
    ),
]
