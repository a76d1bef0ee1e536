"""The map that a server starts from is also where it records the next one."""

from vllm_ascend_patches.verify.case import Case, Launch, Request
from vllm_ascend_patches.verify.eplb import MAP, recording, shuffled_map, with_map

_LAUNCH = Launch("qwen3_moe", tp=2, w8a8=True, requests=[[Request(9, 11)]])

CASES = [
    Case(
        recording(with_map(_LAUNCH, shuffled_map(ranks=2)), MAP),
        fails_as="crash",
        saying="JSONDecodeError: Expecting value: line 1 column 1",
    )
]
