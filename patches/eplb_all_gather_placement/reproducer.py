"""On A2, fewer than 16 ranks always take all-gather."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch
from vllm_ascend_patches.verify.eplb import rebalancing, shuffled_map, with_map

_LAUNCH = Launch("qwen3_moe", tp=2, w8a8=True)
_GRAPH = replace(_LAUNCH, eager=False)

CASES = [
    Case(with_map(_LAUNCH, shuffled_map(ranks=2, redundant=4)), exchange="all-gather"),
    Case(rebalancing(_GRAPH), exchange="all-gather"),
]
