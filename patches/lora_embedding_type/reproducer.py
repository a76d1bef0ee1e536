"""The emulator rejects the rows, where a device would misread them."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_REQUESTS = [[Request(5, 4).asking(model="embed_tokens"), Request(11, 4)]]
_BASE = tiny(
    "mixtral", dtype="float16", requests=_REQUESTS, options={"enable-lora": True}, quick=True
)

CASES = [Case(_BASE, "crash", "gmv_expand: x must be", masked=True)]
