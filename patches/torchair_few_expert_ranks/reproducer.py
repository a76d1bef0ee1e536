"""Two ranks share the experts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_TWO_RANKS = in_mode("deepseek_v2 1 1 2 EP a3 eager bfloat16 torchair")

CASES = [
    Case(
        _TWO_RANKS,
        "crash",
        "data.dependent|bincount|Backend compiler exception|graph break|dynamic shape",
        masked=True,
        alone=False,
    )
]
