"""The factor is that of the published model."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("dots1", dtype="float16", config={"routed_scaling_factor": 2.5}))]
