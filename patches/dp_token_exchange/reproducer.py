"""Two ranks with unequal loads, one of which finishes early."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_EAGER = tiny(
    "qwen3_moe",
    expert_parallel=True,
    requests=[[Request(5), Request(11), Request(23)], [Request(7, new_tokens=3)]],
)
_GRAPH = _EAGER.but(eager=False, dtype="float16")
# Each step's count is a captured size, so only the replay is at fault.
_REPLAYS = _GRAPH.but(requests=[[Request(4)], [Request(2)]], dtype="float32")

CASES = [
    Case(_EAGER, releases="<0.10"),
    Case(_GRAPH.but(expert_parallel=False), releases="<0.10"),
    Case(_REPLAYS, fails_as="hang", saying="broadcast", releases=">=0.10"),
    Case(_GRAPH, fails_as="hang", saying="broadcast", releases=">=0.10"),
]
