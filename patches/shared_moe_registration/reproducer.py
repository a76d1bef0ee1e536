"""A plugin's model that builds vLLM's SharedFusedMoE: see reproducer_model.py."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_FORKED = tiny(
    "glm4_moe", soc="a3", tp=2, expert_parallel=True, plugin=f"{__name__}_model:register"
)
_NO_SET_UP = "'ForwardContext' object has no attribute 'moe_comm_method'"

CASES = [
    Case(_FORKED, fails_as="crash", saying=_NO_SET_UP, exchange="mc2"),
    Case(_FORKED.but(workers="spawn", dtype="float16"), fails_as="crash", saying=_NO_SET_UP),
]
