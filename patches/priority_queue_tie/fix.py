"""Upstream: where priority and arrival time are equal, the queue compares the requests themselves.
Right: requests have no order, and the answers to one request all arrive at the same time.
Fix: let their ids break the tie. The queue reads only the last item of its entries.
"""

import heapq
from typing import Any

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm.v1.core.sched.request_queue:PriorityRequestQueue.add_request")
def add_in_order(queue: Any, request: Any) -> None:
    arrival = request.arrival_time, request.request_id
    heapq.heappush(queue._heap, (request.priority, arrival, request))
