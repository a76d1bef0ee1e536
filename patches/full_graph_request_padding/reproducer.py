"""A request that ends with its prefill, a --max-num-seqs between two graphs, and DP."""

from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Experiment, Request, tiny


def _in_graphs(model: str, mode: str, size: int, most: int, *requests: Any) -> Experiment:
    graphs = {"cudagraph_mode": mode, "cudagraph_capture_sizes": [1, size]}
    options = {"max-num-seqs": most, "compilation-config": graphs}
    return tiny(model, eager=False, dtype="float16", requests=requests, options=options, quick=True)


_THREE = [Request(5, 4), Request(11, 5), Request(7, 3)]

CASES = [
    Case(
        _in_graphs("qwen3_moe", "FULL_DECODE_ONLY", 4, 4, [*_THREE, Request(9, 1)]),
        "crash",
        "the lengths add up to 32, but 4 rows came",
    ),
    Case(_in_graphs("deepseek_v3", "FULL_DECODE_ONLY", 8, 4, _THREE), "crash", "expanded size"),
    Case(_in_graphs("qwen3", "FULL", 8, 4, _THREE, [Request(7, 2)]), "crash", "expanded size"),
]
