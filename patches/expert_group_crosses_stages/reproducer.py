"""Before 0.10.2, MC2 takes 16 ranks a stage, which two cores cannot run twice over."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch, Request

_STAGES = Launch("deepseek_v3", soc="a3", expert_parallel=True, pp=2, dtype="float16")
_WITH_DP = replace(
    _STAGES, model="mixtral", requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]]
)

CASES = [
    Case(replace(_STAGES, tp=2), "crash", releases=["0.9.2"]),
    Case(_WITH_DP, "hang", releases=["0.10.2", "0.12.0"], hidden=True),
]
