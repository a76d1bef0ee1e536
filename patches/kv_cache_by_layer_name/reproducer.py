"""A dense model shows it alone. DBRX gets this far only with dbrx-experts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_NO_CACHE = "not correctly initialized"

CASES = [
    Case(tiny("gpt2", dtype="float16"), "crash", _NO_CACHE),
    Case(tiny("dbrx", dtype="float16"), "crash", _NO_CACHE, masked=True, alone=False),
]
