"""Each setting without its variable. Spawned workers must get the variable too."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing, recording
from vllm_ascend_patches.lab.experiment import tiny

_UNSET = {"DYNAMIC_EPLB": "", "EXPERT_MAP_RECORD": ""}
_W8A8 = tiny("qwen3_moe", soc="a3", tp=2, w8a8=True)

CASES = [
    Case(
        rebalancing(_W8A8, num_iterations_eplb_update=100).but(variables=_UNSET),
        fails_as="crash",
        saying="DYNAMIC_EPLB is not set|not export DYNAMIC_EPLB|must be set to true",
    ),
    Case(
        recording(_W8A8, "recorded.json").but(variables=_UNSET, workers="spawn"),
        fails_as="crash",
        saying="EXPERT_MAP_RECORD",
        alone=False,
        releases="<0.18",
    ),
    Case(
        recording(_W8A8, "./recorded.json").but(variables=_UNSET, workers="spawn"),
        fails_as="crash",
        saying="EXPERT_MAP_RECORD",
        alone=False,
        releases=">=0.18",
    ),
]
