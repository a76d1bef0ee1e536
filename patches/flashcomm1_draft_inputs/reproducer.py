"""DeepSeek's MTP model runs in graphs, and GLM-4.5's has a rotary embedding of its own."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_GRAPHS = {"compilation-config": {"level": 3, "cudagraph_capture_sizes": [8]}}
_DEEPSEEK = in_mode("deepseek_v3 1 1 2 EP a2 graph bfloat16 flashcomm1 mtp").but(options=_GRAPHS)
_GLM = in_mode("glm4_moe 1 1 2 EP a2 eager bfloat16 flashcomm1 mtp")

CASES = [
    Case(_DEEPSEEK, "wrong-drafts", releases="<0.18"),
    Case(_GLM, "crash", "query must have shape", masked=True, alone=False, releases="<0.18"),
    Case(_GLM, "wrong-drafts", masked=True, releases=">=0.18"),
]
