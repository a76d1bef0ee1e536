"""A dense model, as DBRX has faults of its own before it gets this far."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("gpt2", dtype="float16"), "crash", "not correctly initialized")]
