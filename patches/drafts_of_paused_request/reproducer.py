"""Four requests start in one step. With their drafts, only two fit into the next."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_CROWDED = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp async").but(
    requests=[[Request(1, 3), Request(1, 4), Request(1, 9), Request(1, 9)]],
    options={"max-num-batched-tokens": 4},
)

CASES = [Case(_CROWDED, "crash", "index out of range", masked=True)]
