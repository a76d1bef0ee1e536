"""A launch in which an engine's reading thread is late, as on a busy host, to settle a race."""

from __future__ import annotations

import threading
import time
from typing import Any

from vllm_ascend_patches.lab.experiment import Request, tiny

# The prompts do not fit into one step, so two steps are in flight at once.
FULL_PIPELINE = tiny(
    "mixtral",
    pp=2,
    dtype="float16",
    requests=[[Request(16, 2), Request(16, 2)], [Request(5, 1)]],
    options={"max-num-batched-tokens": 16, "enable-chunked-prefill": True},
    plugin=f"{__name__}:register",
    quick=True,
)


def register() -> None:
    from vllm.distributed.device_communicators.shm_broadcast import MessageQueue

    dequeue = MessageQueue.dequeue

    def late(*args: Any, **kwargs: Any) -> Any:
        if threading.current_thread().name.startswith("mp_exec_io"):
            time.sleep(1)
        return dequeue(*args, **kwargs)

    MessageQueue.dequeue = late
