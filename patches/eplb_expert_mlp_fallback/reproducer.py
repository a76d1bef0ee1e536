"""A3 takes all-to-all for the profile run and the prompts, and MC2 for the steps after them."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny(
    "qwen3_moe", soc="a3", tp=2, w8a8=True, extension=False, config={"moe_intermediate_size": 64}
)
# With one expert a rank the scales are right, so the counts are reached: it reads a second group's.
_ONE_SLOT = _BASE.but(tp=4, config={"num_experts": 4, "num_experts_per_tok": 2})

CASES = [
    Case(rebalancing(_BASE), fails_as="crash", saying="tensors of scale must", exchange="mc2"),
    Case(rebalancing(_ONE_SLOT), fails_as="crash", saying="IndexError: index 0", exchange="mc2"),
]
