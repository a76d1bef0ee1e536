"""Policy 0 always swaps between ranks 1 and 3, so on two ranks it raises an IndexError."""

from vllm_ascend_patches.verify.case import Case, Launch, Request
from vllm_ascend_patches.verify.eplb import rebalancing

_LAUNCH = Launch("qwen3_moe", tp=2, w8a8=True, requests=[[Request(5, 6)]], answer_within=15)

CASES = [Case(rebalancing(_LAUNCH, eplb_policy_type=0), fails_as="hang", saying="no answer")]
