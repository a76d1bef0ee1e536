"""One rank starts request after request while the other decodes."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch, Request

_LAUNCH = Launch(
    "qwen3_moe",
    requests=[[Request(9, new_tokens=2)] * 5, [Request(5, new_tokens=14)]],
    engine_args={"max_num_seqs": 1},
)
# A prefilling rank broadcasts its tokens, and a decoding one gathers.
_COLLECTIVES = "broadcast.*all_?gather|all_?gather.*broadcast"

CASES = [
    Case(_LAUNCH, fails_as="hang", saying=_COLLECTIVES),
    Case(replace(_LAUNCH, dtype="float16"), fails_as="hang", saying=_COLLECTIVES),
]
