"""Left to itself, the race is lost only now and then."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.late_reader import FULL_PIPELINE

# A dense model, as a MoE one has other faults under data parallelism.
CASES = [Case(FULL_PIPELINE.but(model="qwen3"), "crash", "NoneType")]
