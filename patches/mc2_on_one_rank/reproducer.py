"""The first small step meets it."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("mixtral", soc="a3", expert_parallel=True, dtype="float16")

CASES = [Case(_BASE, "crash", "has no len")]
