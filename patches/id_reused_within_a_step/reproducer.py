"""A client hangs up and tries again, both within a first step as slow as a long prefill."""

import time
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.runtime.hooks import Function


def slow_first_step() -> None:
    from vllm.v1.core.sched.scheduler import Scheduler

    pauses = [1.5]

    @watching(Scheduler, "schedule")
    def pause(original: Function, scheduler: Any) -> Any:
        time.sleep(pauses.pop() if pauses else 0)
        return original(scheduler)


_GIVEN_UP = Request(9, 8, {"request_id": "a"}, hangs_up_after=0)
_AGAIN = Request(20, 4, {"request_id": "a"})
_SERVER = served(
    "qwen3",
    [[_GIVEN_UP], [Request(5, 2), _AGAIN]],
    # With the second flag, 0.10.2 keeps vLLM's scheduler.
    options={"distributed-executor-backend": "mp", "scheduling-policy": "priority"},
    plugin=f"{__name__}:slow_first_step",
    quick=True,
)
_AHEAD = _SERVER.but(options={"async-scheduling": True})

CASES = [
    Case(_AHEAD, releases=">=0.10,<0.13", masked=True),
    Case(_SERVER.but(pp=2), releases="<0.10", masked=True),
    Case(_AHEAD, "hang", "own-id", releases=">=0.13", masked=True),
    Case(_SERVER.but(answer_within=15), "hang", "own-id", releases=">=0.13", alone=False),
]
