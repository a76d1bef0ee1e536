"""A client hangs up and tries again, both within a first step as slow as a long prefill."""

import time
from dataclasses import replace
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


def pause_after_first_token() -> None:
    """The engine has then looked at this step's aborts already."""
    from vllm.v1.engine.core import EngineCore

    pauses = [1.5]

    @watching(EngineCore, "post_step")
    def pause(original: Function, *args: Any) -> Any:
        time.sleep(pauses.pop() if pauses else 0)
        return original(*args)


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
_LATE_ABORT = replace(
    _SERVER,
    requests=[[_GIVEN_UP._replace(hangs_up_after=1).asking(stream=True)], [_AGAIN]],
    plugin=f"{__name__}:pause_after_first_token",
    answer_within=15,
)

CASES = [
    Case(_AHEAD, releases=">=0.10,<0.13", masked=True),
    Case(_SERVER.but(pp=2), releases="<0.10", masked=True),
    Case(_AHEAD, "hang", "own-id", releases=">=0.13", masked=True),
    Case(_LATE_ABORT, "hang", "own-id", releases=">=0.13", alone=False),
]
