"""Three layers in four have a window, so the first stage has no other."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("cohere2", pp=2, dtype="float16", quick=True), "crash", "IndexError")]
