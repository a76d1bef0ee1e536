"""Policy 2 leaves a layer alone whose load is already even, which within a few cycles one is."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", soc="a3", tp=2, w8a8=True, requests=[[Request(1, 40)] * 4])

CASES = [Case(rebalancing(_BASE, eplb_policy_type=2), exchange="mc2")]
