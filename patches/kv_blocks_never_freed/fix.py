"""Upstream: some prefill ranks never hear that a request was read, and never report it as sent.
Right: the scheduler frees the blocks only when all ranks have.
Fix: with Mooncake, a rank that is not read reports at once. With LLMDataDist, all ranks are told.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_MOONCAKE = "vllm_ascend.distributed.mooncake_connector:MooncakeConnectorWorker"
_DATADIST = "vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorWorker"


@wraps(f"{_MOONCAKE}.start_load_kv", releases=">=0.10.1")
def report_what_is_not_read(original: Function, worker: Any, step: Any) -> None:
    original(worker, step)
    if worker.kv_send_thread is not None:
        for request in step.requests_to_send:
            if worker.tp_rank not in worker._get_remote_tp_ranks_for_req(request):
                worker.kv_send_thread.task_tracker.update_done_task_count(request)


@wraps(f"{_DATADIST}._read_blocks", releases="<0.10.2")
def tell_the_other_ranks(original: Function, worker: Any, **task: Any) -> None:
    """Upstream tells the first one. Each waits to hear from all decode ranks."""
    original(worker, **task)
    for rank in range(1, int(task["remote_tp_size"])):
        port = task["remote_port"] + rank
        worker.send_finish_to_remote(task["remote_ip"], port, task["request_id"])
