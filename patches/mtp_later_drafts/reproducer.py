"""One prompt ends with its block, and the other's drafts cross into the next."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import BLOCK, Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_THREE = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 3-drafts")
_TWO = "1 1 1 - a3 eager bfloat16 named-mtp 2-drafts"

_AT_BLOCKS = _THREE.but(requests=[[Request(BLOCK, 6), Request(BLOCK - 4, 8)]])

CASES = [
    Case(_AT_BLOCKS, "wrong-drafts", releases="<0.18"),
    # Rejected tokens weigh most in a short context.
    Case(
        in_mode("glm4_moe 1 1 1 - a2 eager float16 mtp 3-drafts"), "wrong-drafts", releases=">=0.18"
    ),
    Case(_THREE, "wrong-drafts", releases=">=0.18"),
    Case(in_mode(f"glm4_moe_lite {_TWO}"), "wrong-drafts", releases=">=0.18"),
    Case(in_mode(f"hy_v3 {_TWO}"), "wrong-drafts", releases=">=0.23", masked=True, alone=False),
]
