"""Without its own patch, the routing function fails first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("llama4_text", dtype="float16")

CASES = [
    Case(_BASE, "crash", "unexpected keyword argument 'model'", releases="<0.12", masked=True),
    Case(_BASE, "crash", "^AssertionError$", releases="==0.12.0", masked=True),
    Case(_BASE, "crash", "no attribute 'prefill_context", releases=">=0.13", masked=True),
]
