"""DeepSeek's block unpacks a pair, and GLM's does not."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny, tiny_under_torchair
from vllm_ascend_patches.lab.published import CONFIGS, as_published

_BASE = tiny("deepseek_v3", dtype="float16", config={"n_shared_experts": 0})
_ERNIE_300B = {**CONFIGS["ernie4_5_moe"], "moe_num_shared_experts": 0, "moe_k": 8}

CASES = [
    Case(
        _BASE,
        "crash",
        "all_reduce_merge|'NoneType' object is not callable",
        releases="<0.13,!=0.11.0",
    ),
    Case(
        _BASE.but(model="dots1", eager=False),
        "crash",
        "undefined local variable|into a tuple of 2",
        releases=">=0.10,<0.13",
    ),
    Case(
        _BASE.but(model="glm4_moe"),
        "crash",
        "shared_output|'NoneType' object is not callable|'shared_experts'|multiply sequence",
        releases=">=0.10.1,!=0.10.2",
    ),
    Case(
        as_published(tiny("ernie4_5_moe", dtype="bfloat16"), _ERNIE_300B),
        "crash",
        "not initialized from checkpoint",
        releases="<0.10.1",
        alone=False,
    ),
    Case(
        tiny_under_torchair(config={"n_shared_experts": 0}),
        "crash",
        "all_reduce_merge",
        releases="<0.12",
        masked=True,
        alone=False,
    ),
]
