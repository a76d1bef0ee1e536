"""Left to itself, the race is lost only now and then."""

from vllm_ascend_patches.verify.case import Case
from vllm_ascend_patches.verify.late_reader import FULL_PIPELINE

CASES = [Case(FULL_PIPELINE, "crash", "NoneType", hidden=True)]
