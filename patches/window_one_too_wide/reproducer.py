"""The contexts pass the window, in the prefill and while they decode."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("mixtral", dtype="float16", config={"sliding_window": 8}, quick=True)

CASES = [
    Case(_BASE, releases=">=0.23"),
    Case(_BASE.but(model="gpt_oss", eager=False)),
]
