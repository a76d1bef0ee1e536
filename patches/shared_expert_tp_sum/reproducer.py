"""On A3 two ranks are enough: small steps take MC2, and those over 512 x TP tokens all-to-all."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_GLM = tiny("glm4_moe", soc="a3", tp=2, expert_parallel=True)

CASES = [
    Case(_GLM, exchange="mc2", releases="<0.11"),
    Case(
        _GLM.but(model="qwen2_moe", dtype="float16", requests=[[Request(1031)]]),
        exchange="all-to-all",
    ),
    Case(_GLM.but(eager=False), exchange="mc2", releases="<0.11"),
    Case(_GLM.but(model="qwen2_moe", eager=False), exchange="mc2", releases=">=0.11"),
]
