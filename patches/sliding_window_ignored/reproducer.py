"""Beyond the window, and within it. Three requests are padded to a graph of four."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_WITHIN = tiny("mixtral", dtype="float16", config={"sliding_window": 32}, quick=True)
_BEYOND = _WITHIN.but(requests=[[Request(100), Request(29), Request(5)]])

CASES = [
    Case(_BEYOND, releases="!=0.10.1"),
    Case(_BEYOND, "crash", "npu_fused_infer_attention_score", releases="==0.10.1"),
    Case(_WITHIN.but(eager=False), "crash", "invalid for input", releases=">=0.10.1,<0.11"),
    Case(_WITHIN, releases=">=0.12,<0.18"),
]
