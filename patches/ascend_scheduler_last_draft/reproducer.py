"""Each request fills the context. Some do so with an accepted draft."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_FILLING = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp ascend-scheduler").but(
    requests=[[Request(9 + n % 4, 7 - n % 4) for n in range(8)]],
    options={"max-model-len": 16, "max-num-seqs": 8},
)

CASES = [Case(_FILLING, "crash", "exceed the max model length", masked=True)]
