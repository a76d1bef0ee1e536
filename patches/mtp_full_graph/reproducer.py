"""Three requests in a graph for four; an idle rank beside a batch that fits; and GLM's capture."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PADDED = in_mode("deepseek_v3 1 1 1 - a2 graph bfloat16 mtp full-decode")
_GLM = in_mode("glm4_moe 1 1 1 - a2 graph bfloat16 mtp full-decode")

CASES = [
    Case(_PADDED, "crash", "size of tensor", releases="<0.13"),
    Case(
        _PADDED.but(requests=[[Request(5, 10)], [Request(5, 1)]]),
        "crash",
        "not iterable",
        releases="<0.13",
    ),
    Case(_GLM, "crash", "DecodeOnly", masked=True, alone=False, releases="<0.13"),
    Case(_GLM, "crash", "not subscriptable", releases=">=0.13"),
]
