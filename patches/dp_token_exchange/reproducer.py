"""Two ranks with unequal loads, one of which finishes early."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch, Request

_EAGER = Launch(
    "qwen3_moe",
    expert_parallel=True,
    requests=[[Request(5), Request(11), Request(23)], [Request(7, new_tokens=3)]],
)
_GRAPH = replace(_EAGER, eager=False, dtype="float16")
# Each step's count is a captured size, so only the replay is at fault.
_REPLAYS = replace(_GRAPH, requests=[[Request(4)], [Request(2)]], dtype="float32")

CASES = [
    Case(_EAGER, releases=["0.9.2"]),
    Case(replace(_GRAPH, expert_parallel=False), releases=["0.9.2"]),
    Case(_REPLAYS, fails_as="hang", saying="broadcast", releases=["0.10.0"]),
    Case(_GRAPH, fails_as="hang", saying="broadcast", releases=["0.10.0"]),
]
