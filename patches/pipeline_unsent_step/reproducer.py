"""A long prompt that is preempted between two chunks, and a request id that comes twice."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served, tiny

_PREEMPTED = tiny(
    "qwen3",
    pp=2,
    dtype="float16",
    requests=[[Request(30, 1), Request(300, 4)]],
    options={
        "num-gpu-blocks-override": 4,
        "max-model-len": 640,
        "max-num-batched-tokens": 150,
        "scheduling-policy": "priority",  # with it, 0.10.2 keeps vLLM's scheduler
    },
    quick=True,
)
_TWICE = served("qwen3", [[Request(n).asking(request_id="a")] for n in (9, 5)], pp=2)

_AHEAD = _TWICE.but(pp=1, options={"async-scheduling": True})

CASES = [
    Case(_PREEMPTED),
    Case(_TWICE, "hang", "own-id"),
    Case(_AHEAD, "crash", "own-id", releases="==0.10.0"),
]
