"""Two redundant experts, from the setting and from a map file."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", tp=2, w8a8=True, requests=[[Request(9, 16)] * 3])
_MISMATCH = r"tensor a \(18\) must match the size of tensor b \(16\)"

CASES = [
    Case(rebalancing(_BASE, init_redundancy_expert=2), fails_as="crash", saying=_MISMATCH),
    Case(
        rebalancing(with_map(_BASE, shuffled_map(ranks=2, redundant=2))),
        fails_as="crash",
        saying=_MISMATCH,
        releases=">=0.12",
    ),
]
