"""One request ends while another goes on."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("mixtral", pp=2, dtype="float16", requests=[[Request(5, 2), Request(11)]])

CASES = [Case(_BASE, "hang", "AssertionError")]
