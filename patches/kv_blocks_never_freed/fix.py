"""Upstream: a prefill rank that no decode rank reads from never reports a request as sent.
Right: the scheduler frees the blocks only when all ranks have.
Fix: such a rank reports it at once.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.distributed.mooncake_connector:MooncakeConnectorWorker.start_load_kv")
def report_what_is_not_read(original: Function, worker: Any, step: Any) -> None:
    original(worker, step)
    if worker.kv_send_thread is not None:
        for request in step.requests_to_send:
            if worker.tp_rank not in worker._get_remote_tp_ranks_for_req(request):
                worker.kv_send_thread.task_tracker.update_done_task_count(request)
