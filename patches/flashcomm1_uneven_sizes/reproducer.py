"""The largest graph, and then the longest step, is at odds with TP2. The sweep has the drafts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Experiment, Request, tiny

_ON = {"VLLM_ASCEND_ENABLE_FLASHCOMM1": "1"}
_QWEN = tiny("qwen3_moe", tp=2, expert_parallel=True, eager=False, dtype="float16", variables=_ON)
_EAGER = _QWEN.but(eager=True, options={"max-num-batched-tokens": 129})


def _with_graphs(sizes: list[int], **options: object) -> Experiment:
    graphs = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": sizes}
    plain = _QWEN.but(requests=[[Request(5, 4), Request(8, 4)]])
    return plain.but(options={"compilation-config": graphs, **options})


CASES = [
    Case(
        _with_graphs([2, 3]),
        "crash",
        "should be consistent with the max value",
        releases=">=0.12,<0.18",
    ),
    Case(_with_graphs([2], **{"max-num-batched-tokens": 129}), "crash", "^AssertionError"),
    Case(_EAGER, "crash", "^AssertionError", releases=">=0.18"),
]
