"""Each draft is held against the reference's MTP layer."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_GLM = in_mode("glm4_moe 1 1 1 - a2 eager bfloat16 mtp")

CASES = [Case(_GLM, "crash", "Invalid architecture|without speculative model")]
