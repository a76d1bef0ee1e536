"""The last stage has the drafter, and the first has the embedding."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PIPELINE = in_mode("deepseek_v3 1 2 1 - a2 eager bfloat16 mtp")

# These two take turns, so the first stage must put a request's tokens together again.
_IN_TURNS = _PIPELINE.but(
    requests=[[Request(16, 14), Request(16, 14)]], options={"max-num-batched-tokens": 16}
)
_REFUSED = "one pipeline stage"

CASES = [
    Case(_PIPELINE, "crash", "PPMissingLayer", releases=">=0.12", refused_saying=_REFUSED),
    Case(_IN_TURNS, releases="<0.10", masked=True, refused_saying=_REFUSED),
    Case(
        _PIPELINE, "crash", "^AssertionError$", releases=">=0.10,<0.10.2", refused_saying=_REFUSED
    ),
    Case(
        _PIPELINE,
        "hang",
        "a worker",
        releases=">=0.10.2,<0.12",
        masked=True,
        refused_saying=_REFUSED,
    ),
]
