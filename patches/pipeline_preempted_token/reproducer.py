"""Eleven requests that each come to need a second block, in a KV cache of fourteen."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_FULL = tiny(
    "qwen3",
    pp=2,
    dtype="float16",
    requests=[[Request(115 + n, 20) for n in range(11)]],
    options={
        "num-gpu-blocks-override": 14,
        "max-num-seqs": 16,
        "max-model-len": 768,
        "max-num-batched-tokens": 768,
    },
    quick=True,
    answer_within=15,
)

CASES = [Case(_FULL, "hang", "no answer")]
