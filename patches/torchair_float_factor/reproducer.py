"""transformers' configuration class makes the factor a float."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny_under_torchair

_V3 = tiny_under_torchair()

CASES = [Case(_V3, "crash", "slice")]
