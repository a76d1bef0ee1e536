"""Upstream: a decode rank starts a step's transfers, and only then notes which ones it waits for.
Right: a transfer that ends in between must count too.
Fix: note them first, as later releases do.
"""

import copy
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_EARLIER = "vllm_ascend.distributed.mooncake_connector:MooncakeConnectorWorker"
_LATER = "vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:MooncakeConnectorWorker"


@wraps(f"{_EARLIER}.start_load_kv", releases="<0.18")
@wraps(f"{_LATER}.start_load_kv", releases=">=0.18")
def note_them_first(original: Function, worker: Any, step: Any) -> None:
    if step.requests:
        for thread in filter(None, (worker.kv_recv_thread, worker.kv_send_thread)):
            for request in step.reqs_in_batch:
                thread.task_tracker.add_req_to_process(request)
        step = copy.copy(step)
        step.reqs_in_batch = set()  # or one that has ended would be noted again, for ever
    original(worker, step)
