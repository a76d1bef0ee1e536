"""Policy 0 swaps an expert between ranks 1 and 3, so ranks 0 and 2 move nothing."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", soc="a3", tp=4, w8a8=True, requests=[[Request(1, 9)] * 4])

CASES = [Case(rebalancing(_BASE, eplb_policy_type=0), exchange="mc2")]
