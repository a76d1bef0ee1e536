"""GLM-4.5 in its published shape, on two stages."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import GLM, as_published

_PIPELINE = as_published(tiny("glm4_moe", pp=2, dtype="bfloat16", quick=True), GLM)
CASES = [Case(_PIPELINE, fails_as="crash", saying="AssertionError")]
