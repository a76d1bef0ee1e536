"""Each token takes both experts, so any repeat gives one of them too many rows."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_TWO = {"num_local_experts": 2, "num_experts_per_tok": 2}
_MIXTRAL = tiny("mixtral", soc="a3", tp=2, expert_parallel=True, dtype="float16", config=_TWO)

CASES = [Case(_MIXTRAL.but(quick=True), "crash", "repeated expert_ids")]
