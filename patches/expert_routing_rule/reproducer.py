"""One case for each rule that a release gets wrong."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny, tiny_under_torchair

_OLDER = "<0.12"
_GROUPS = {"n_group": 4, "topk_group": 2}
_V3 = tiny("deepseek_v3", dtype="float16", config=_GROUPS)
_V2 = _V3.but(model="deepseek_v2", config={**_GROUPS, "topk_method": "group_limited_greedy"})

CASES = [
    Case(_V3, releases=_OLDER),
    Case(_V2, releases=">=0.12"),
    Case(_V3.but(config={"n_routed_experts": 256, "norm_topk_prob": False}), releases=_OLDER),
    Case(_V3.but(model="ernie4_5_moe", config={}), releases=">=0.10.1,<0.12"),
    Case(_V3.but(config={"norm_topk_prob": False}), releases="==0.12.0"),
    # The groups do not divide the hidden size, so the router in torch is taken.
    Case(
        _V3.but(config={"n_routed_experts": 12, "n_group": 3, "topk_group": 2}),
        releases=">=0.12",
    ),
    Case(tiny_under_torchair(config=_GROUPS), releases="<0.11", masked=True, alone=False),
    Case(
        tiny_under_torchair(config={"n_routed_experts": 256, "norm_topk_prob": False}),
        releases="<0.12",
        masked=True,
        alone=False,
    ),
]
