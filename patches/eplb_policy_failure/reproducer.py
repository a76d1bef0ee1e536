"""Policy 0 always swaps between ranks 1 and 3, so on two ranks it raises an IndexError."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", tp=2, w8a8=True, requests=[[Request(5, 6)]], answer_within=15)

CASES = [Case(rebalancing(_BASE, eplb_policy_type=0), fails_as="hang", saying="no answer")]
