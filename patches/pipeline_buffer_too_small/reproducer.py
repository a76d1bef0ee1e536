"""MC2 takes as many tokens as there may be requests. The prompts have more."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_STAGES = tiny("deepseek_v3", soc="a3", pp=2, tp=2, expert_parallel=True, dtype="float16")

CASES = [Case(_STAGES.but(quick=True), "crash", "must match the size of tensor")]
