"""Two ranks share the experts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny_under_torchair

_TWO_RANKS = tiny_under_torchair(tp=2, expert_parallel=True)

CASES = [
    Case(
        _TWO_RANKS,
        "crash",
        "data.dependent|bincount|Backend compiler exception|graph break|dynamic shape",
        masked=True,
    )
]
