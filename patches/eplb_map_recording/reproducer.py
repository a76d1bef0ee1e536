"""The map that a server starts from is also where it records the next one."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import MAP, recording, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("qwen3_moe", tp=2, w8a8=True, requests=[[Request(9, 11)]])
_ONTO_ITSELF = recording(with_map(_BASE, shuffled_map(ranks=2)), MAP)

CASES = [
    Case(
        _ONTO_ITSELF,
        fails_as="crash",
        saying="JSONDecodeError: Expecting value: line 1 column 1",
        releases="<0.18",
    ),
    Case(_ONTO_ITSELF, "crash", "No such file or directory: ''", releases=">=0.18"),
]
