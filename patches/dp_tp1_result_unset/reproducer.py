"""The profile run meets it."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.sweep.modes import in_mode

_BASE = tiny(
    "deepseek_v3",
    expert_parallel=True,
    dtype="float16",
    requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
)

_UNDER_TORCHAIR = "deepseek_v3 2 1 1 EP a3 graph w8a8 torchair"  # only its prefills take all-to-all

CASES = [
    Case(_BASE, "crash", "final_hidden_states"),
    Case(in_mode(_UNDER_TORCHAIR), "crash", "final_hidden_states", masked=True, alone=False),
]
