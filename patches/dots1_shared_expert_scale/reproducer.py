"""The factor is that of the published model."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("dots1", dtype="float16", config={"routed_scaling_factor": 2.5}))]
