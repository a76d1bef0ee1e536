"""A3 takes MC2 for these steps, and A2 all-gather. The experts move while the answers grow."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.sweep.modes import WORDS

_FUSED = tiny("qwen3_moe", tp=2, w8a8=True, config={"moe_intermediate_size": 64})
_BASE = rebalancing(WORDS["unfused"](_FUSED))

CASES = [
    Case(_BASE.but(soc="a3"), "crash", "weight_scale must have shape", exchange="mc2"),
    Case(_BASE, "crash", "tensors of scale must", exchange="all-gather"),
]
