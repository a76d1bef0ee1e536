"""Penalties; and plain requests, of which the first sit out the later ones' prefill."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served, tiny

_ASYNC = {"async-scheduling": True}
_WAVE = [Request(5, 10, {"frequency_penalty": -1.5}), Request(9, 10, {"repetition_penalty": 1.8})]
_PENALTIES = served("qwen3", [_WAVE], options=_ASYNC, quick=True)
_TAKING_TURNS = tiny(
    "qwen3",
    dtype="float16",
    requests=[[Request(5, 9), Request(7, 3), Request(11, 4)]],
    options={**_ASYNC, "max-num-seqs": 2},
    quick=True,
)

CASES = [
    Case(_PENALTIES, releases=">=0.12"),
    Case(_TAKING_TURNS, "crash", "index out of range", releases="<0.11"),
    Case(_PENALTIES, "crash", "index -1 is out of bounds", releases="==0.11.0"),
]
