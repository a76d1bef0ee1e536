"""With a large rank, upstream takes torch's operators in place of its kernels."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_REQUESTS = [[Request(5, 4).asking(model=r"self_attn|mlp\.\w+_proj"), Request(11, 4)]]
_BASE = tiny(
    "qwen3", tp=2, dtype="float16", requests=_REQUESTS, options={"enable-lora": True}, quick=True
)

CASES = [
    Case(_BASE, "crash", "lies beyond weight"),
    Case(_BASE.but(options={"max-lora-rank": 128}), "crash", "size", masked=True, alone=False),
]
