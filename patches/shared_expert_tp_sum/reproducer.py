"""On A3 two ranks are enough: small steps take MC2, and those over 512 x TP tokens all-to-all."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch, Request

_GLM = Launch("glm4_moe", soc="a3", tp=2, expert_parallel=True)

CASES = [
    Case(_GLM, exchange="mc2"),
    Case(
        replace(_GLM, model="qwen2_moe", dtype="float16", requests=[[Request(1031)]]),
        exchange="all-to-all",
    ),
    Case(replace(_GLM, eager=False), exchange="mc2"),
]
