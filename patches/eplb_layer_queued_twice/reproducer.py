"""Policy 2 leaves a layer alone whose load is already even, which within a few cycles one is."""

from vllm_ascend_patches.verify.case import Case, Launch, Request
from vllm_ascend_patches.verify.eplb import rebalancing

_LAUNCH = Launch("qwen3_moe", soc="a3", tp=2, w8a8=True, requests=[[Request(1, 40)] * 4])

CASES = [Case(rebalancing(_LAUNCH, eplb_policy_type=2), exchange="mc2")]
