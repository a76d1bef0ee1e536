"""The profile run meets it."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny(
    "deepseek_v3",
    expert_parallel=True,
    dtype="float16",
    requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
)

CASES = [Case(_BASE, "crash", "final_hidden_states")]
