"""Contexts beyond the window, at its edge and within it, in chunks of prompts and in decodes."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_GRAPHS = {"cudagraph_mode": "FULL", "cudagraph_capture_sizes": [4, 64]}
_BEYOND = tiny(
    "mixtral",
    eager=False,
    dtype="float16",
    config={"sliding_window": 32},
    requests=[[Request(155), Request(29), Request(5)]],
    options={"compilation-config": _GRAPHS, "max-num-batched-tokens": 64},
    quick=True,
)

CASES = [Case(_BEYOND, releases="<0.18"), Case(_BEYOND, releases=">=0.18", masked=True)]
