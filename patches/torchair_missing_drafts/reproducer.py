"""The prompt's last chunk has one token, and no draft. A short prompt shows the loss best."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ONE_LEFT = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 torchair mtp").but(
    requests=[[Request(3, 6)] * 3], options={"max-num-batched-tokens": 2, "max-num-seqs": 1}
)

CASES = [Case(_ONE_LEFT, masked=True)]
