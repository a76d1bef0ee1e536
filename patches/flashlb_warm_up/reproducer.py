"""The answers come before the first rebalancing."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("deepseek_v3", soc="a3", tp=2, w8a8=True, quick=True)
_FLASHLB = rebalancing(_BASE, eplb_policy_type=3, num_iterations_eplb_update=100)

CASES = [Case(_FLASHLB, "crash", "no attribute 'warm_up'")]
