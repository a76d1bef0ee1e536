"""The prompt's last chunk has one token, and so takes the decode path."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ONE_LEFT = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts").but(
    requests=[[Request(17, 20)]], options={"max-num-batched-tokens": 16}
)

CASES = [
    Case(_ONE_LEFT, "crash", "^AssertionError$", releases=">=0.10.1", masked=True),
    Case(
        in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 torchair mtp 3-drafts"),
        "crash",
        "ssert|data-dependent branching",
        releases="<0.10.2",
        masked=True,
    ),
]
