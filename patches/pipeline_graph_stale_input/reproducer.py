"""Each decode step is a replay."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("mixtral", pp=2, eager=False, dtype="float16"))]
