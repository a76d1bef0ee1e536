"""Upstream: a request whose transfer has failed counts as received.
Right: it must not decode on those blocks.
Fix: try again. Then tell vLLM of the blocks; where it cannot be told, leave the request waiting.
"""

import queue
from typing import Any

from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_EARLIER = "vllm_ascend.distributed.mooncake_connector:KVCacheRecvingThread"
_LATER = "vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:KVCacheRecvingThread"
_BASE = "vllm.distributed.kv_transfer.kv_connector.v1.base:KVConnectorBase_V1"
_TRIES = 3

_RECEIVING = Switch()
_FAILED_REQUESTS: set[str] = set()
_FAILED_BLOCKS: "queue.SimpleQueue[int]" = queue.SimpleQueue()


@wraps(f"{_EARLIER}._transfer_kv_cache", releases="<0.18")
def note_the_request(original: Function, thread: Any, task: Any) -> None:
    try:
        _insist(original, thread, task)
    except Exception:
        _FAILED_REQUESTS.add(task["request_id"])
        log.warning(f"{task['request_id']} has no KV cache. It waits until its client gives up.")
        raise


@wraps(f"{_EARLIER}.get_and_clear_finished_requests", releases="<0.18")
def leave_it_waiting(original: Function, thread: Any) -> Any:
    finished = original(thread)
    failed = finished & _FAILED_REQUESTS
    _FAILED_REQUESTS.difference_update(failed)
    return finished - failed


@after(f"{_LATER}.__init__", releases=">=0.18")
def notice_the_thread(thread: Any) -> None:
    _RECEIVING.turn_on()


@wraps(f"{_LATER}._transfer_kv_cache", releases=">=0.18")
def note_the_blocks(original: Function, thread: Any, task: Any) -> None:
    try:
        _insist(original, thread, task)
    except Exception:
        for block in task["local_block_ids"]:
            _FAILED_BLOCKS.put(block)
        raise


@wraps(f"{_BASE}.get_block_ids_with_load_errors", releases=">=0.18", when=_RECEIVING)
def report_the_blocks(original: Function, connector: Any) -> Any:
    """vLLM then follows its kv_load_failure_policy."""
    return original(connector) | {_FAILED_BLOCKS.get() for _ in range(_FAILED_BLOCKS.qsize())}


def _insist(transfer: Function, thread: Any, task: Any) -> None:
    """Only the read is repeated: what follows it rearranges the blocks in place."""
    for tries_left in reversed(range(_TRIES)):
        try:
            transfer(thread, task)
            return
        except RuntimeError as error:
            if not tries_left or "Mooncake transfer failed" not in str(error):
                raise
