"""On 0.10.2 a pipeline needs the default set."""

from vllm_ascend_patches.verify.case import Case, Launch

_LAUNCH = Launch("deepseek_v3", pp=2, dtype="float16")

CASES = [Case(_LAUNCH, "crash", "PPMissingLayer", hidden=True)]
