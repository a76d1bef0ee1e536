"""One case for each rule that a release gets wrong."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch

_OLDER = ["0.9.2", "0.10.0", "0.10.1.1", "0.10.2"]
_GROUPS = {"n_group": 4, "topk_group": 2}
_V3 = Launch("deepseek_v3", dtype="float16", config=_GROUPS)
_V2 = replace(_V3, model="deepseek_v2", config={**_GROUPS, "topk_method": "group_limited_greedy"})

CASES = [
    Case(_V3, releases=_OLDER),
    Case(_V2, releases=["0.12.0"]),
    Case(replace(_V3, config={"n_routed_experts": 256, "norm_topk_prob": False}), releases=_OLDER),
    Case(replace(_V3, model="ernie4_5_moe", config={}), releases=["0.10.1.1", "0.10.2"]),
    Case(replace(_V3, config={"norm_topk_prob": False}), releases=["0.12.0"]),
    # The groups do not divide the hidden size, so the router in torch is taken.
    Case(
        replace(_V3, config={"n_routed_experts": 12, "n_group": 3, "topk_group": 2}),
        releases=["0.12.0"],
    ),
]
