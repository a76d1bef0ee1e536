"""The DP ranks' batches differ, and one goes idle. MC2 needs 16 ranks."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_DEEPSEEK = tiny("deepseek_v3", tp=2, expert_parallel=True, dtype="bfloat16", quick=True).but(
    requests=[[Request(5, 3), Request(12, 3), Request(3, 2)], [Request(4, 2)]],
    options={"additional-config": {"enable_shared_expert_dp": True}},
)
_SIXTEEN = _DEEPSEEK.but(requests=[[Request(3, 2)] * 5, *[[Request(4, 2)]] * 3], tp=4)
_QWEN = _SIXTEEN.but(model="qwen3_moe", soc="a3", tp=16, requests=[[Request(3, 2)] * 2])

CASES = [
    Case(_DEEPSEEK, "crash", "expanded size of the tensor", releases=">=0.10.2"),
    Case(_SIXTEEN, "crash", "needs equal tokens", releases="<0.10.2", masked=True),
    Case(_QWEN, "crash", "x_active_mask must have shape", releases=">=0.10.2", alone=False),
]
