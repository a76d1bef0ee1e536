"""Two redundant experts, from the setting and from a map file."""

from vllm_ascend_patches.verify.case import Case, Launch, Request
from vllm_ascend_patches.verify.eplb import rebalancing, shuffled_map, with_map

_LAUNCH = Launch("qwen3_moe", tp=2, w8a8=True, requests=[[Request(9, 16)] * 3])
_MISMATCH = r"tensor a \(18\) must match the size of tensor b \(16\)"

CASES = [
    Case(rebalancing(_LAUNCH, init_redundancy_expert=2), fails_as="crash", saying=_MISMATCH),
    Case(
        rebalancing(with_map(_LAUNCH, shuffled_map(ranks=2, redundant=2))),
        fails_as="crash",
        saying=_MISMATCH,
    ),
]
