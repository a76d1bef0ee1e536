"""One rank starts request after request while the other decodes."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny(
    "qwen3_moe",
    requests=[[Request(9, new_tokens=2)] * 5, [Request(5, new_tokens=14)]],
    options={"max-num-seqs": 1},
)
# A prefilling rank broadcasts its tokens, and a decoding one gathers.
_COLLECTIVES = "broadcast.*all_?gather|all_?gather.*broadcast"

CASES = [
    Case(_BASE, fails_as="hang", saying=_COLLECTIVES),
    Case(_BASE.but(dtype="float16"), fails_as="hang", saying=_COLLECTIVES),
]
