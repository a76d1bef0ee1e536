"""Float experts that move on A3, and float experts under a map on A2."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import tiny

_ON_A3 = tiny("qwen3_moe", soc="a3", tp=2, dtype="float16")

CASES = [
    Case(
        rebalancing(tiny("qwen3_moe", soc="a3", tp=2), init_redundancy_expert=2),
        fails_as="crash",
        saying="no attribute 'w13_weight_list'|out of bounds",
        exchange="mc2",
        releases=">=0.12",
    ),
    Case(
        with_map(tiny("qwen3_moe", tp=2, dtype="float16"), shuffled_map(ranks=2, redundant=2)),
        fails_as="crash",
        saying="Eplb supports only w8a8_dynamic",
        exchange="all-gather",
        releases="<0.13",
    ),
    Case(rebalancing(_ON_A3), exchange="mc2", releases="<0.12"),
    Case(with_map(_ON_A3, shuffled_map(ranks=2)), exchange="mc2", releases="==0.13.0"),
    Case(
        rebalancing(_ON_A3, init_redundancy_expert=2),
        fails_as="crash",
        saying="out of bounds",
        exchange="mc2",
        releases=">=0.18",
    ),
]
