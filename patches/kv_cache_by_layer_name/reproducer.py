"""DBRX gets this far only with dbrx-experts."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("dbrx", dtype="float16"), "crash", "not correctly initialized", hidden=True)]
