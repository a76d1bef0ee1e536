"""Requests with an adapter, around one without. That one is the last to end."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_ADAPTED = Request(5, 4).asking(model="self_attn")
_GRAPHS = {"level": 3, "cudagraph_capture_sizes": [1, 4]}
_MIXED = tiny(
    "qwen3",
    eager=False,
    dtype="float16",
    requests=[[_ADAPTED, Request(11, 6), _ADAPTED]],
    options={"enable-lora": True, "compilation-config": _GRAPHS},
    quick=True,
)

CASES = [
    Case(_MIXED, "crash", "FakeTensor|HostReadInCapture", releases="<0.10.1"),
    Case(_MIXED, releases=">=0.10.1,<0.12", masked=True),
    Case(_MIXED, "crash", "capturing detected at an inappropriate time", releases="==0.12.0"),
    Case(_MIXED, releases=">=0.13,<0.23"),
    Case(_MIXED, "crash", "still waits for an event", releases=">=0.23"),
]
