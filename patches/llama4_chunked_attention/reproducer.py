"""Before 0.12.0, the routing function fails first."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("llama4_text", dtype="float16"), "crash", hidden=True)]
