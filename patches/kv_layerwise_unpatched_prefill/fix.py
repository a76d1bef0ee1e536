"""Upstream: a layerwise decode node hears only that a request's KV cache is there.
Right: it must also know that a patched prefill node has compared their patches.
Fix: such a node marks that message. The decode node ends a request whose message has no mark.
"""

import functools
from typing import Any

from vllm_ascend_patches.endings import tell_the_client
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_EARLIER = "vllm_ascend.distributed.mooncake_layerwise_connector"
_LATER = "vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_layerwise_connector"
_WORKER, _SCHEDULER = "MooncakeLayerwiseConnectorWorker", "MooncakeLayerwiseConnectorScheduler"
# Upstream's messages have no free field, so these go before an engine's or a request's id.
_PATCHED, _UNCHECKED = "vllm-ascend-patches/patched/", "vllm-ascend-patches/unchecked/"
_REASON = "Patch the prefill nodes first, as the decode nodes are. This prefill node is unpatched."

_DECODING = Switch()
_UNMARKED: set[str] = set()  # requests, by the prefill node's ids


@after(f"{_EARLIER}:{_WORKER}.__init__", releases="<0.18")
@after(f"{_EARLIER}:{_SCHEDULER}.__init__", releases="<0.18")
@after(f"{_LATER}:{_WORKER}.__init__", releases=">=0.18")
@after(f"{_LATER}:{_SCHEDULER}.__init__", releases=">=0.18")
def notice_a_decode_node(connector: Any) -> None:
    from vllm_ascend_patches.runtime.ranks import has_experts

    config = connector.vllm_config
    is_decoding = config.kv_transfer_config.kv_role == "kv_consumer"
    if is_decoding and has_experts(config.model_config.hf_config.to_dict()):
        _DECODING.turn_on()


@wraps(f"{_EARLIER}:{_WORKER}._access_metaserver", releases="<0.13", when=_DECODING)
@wraps(f"{_EARLIER}:{_SCHEDULER}._access_metaserver", releases="==0.13.0", when=_DECODING)
@wraps(f"{_LATER}:{_SCHEDULER}._access_metaserver", releases=">=0.18", when=_DECODING)
def ask_for_the_mark(original: Function, connector: Any, url: str, message: Any) -> Any:
    """An unpatched prefill node uses this id only as a key."""
    marked = _PATCHED + message["remote_engine_id"]
    return original(connector, url, {**message, "remote_engine_id": marked})


@wraps(f"{_EARLIER}:{_WORKER}.send_done_send_signal", releases="<0.18")
@wraps(f"{_LATER}:{_WORKER}.send_done_send_signal", releases=">=0.18")
def mark_if_asked(
    original: Function, worker: Any, request: str, task: Any, *rest: Any, **named: Any
) -> None:
    """This runs on the prefill node, after kv-from-unpatched-node has let the request in."""
    mark = _PATCHED if task.remote_engine_id.startswith(_PATCHED) else ""
    original(worker, mark + request, task, *rest, **named)


@wraps(f"{_EARLIER}:KVCacheRecvingLayerThread.update_task", releases="<0.18", when=_DECODING)
@wraps(f"{_LATER}:KVCacheRecvingLayerThread.update_task", releases="==0.18.0", when=_DECODING)
@wraps(f"{_LATER}:KVCacheRecvingLayerThread.update_done_task", releases=">=0.23", when=_DECODING)
def take_the_mark_off(original: Function, thread: Any, request: str, *rest: Any) -> None:
    if not request.startswith(_PATCHED):
        _UNMARKED.add(request)
    original(thread, request.removeprefix(_PATCHED), *rest)


@wraps(f"{_LATER}:KVCacheRecvingLayerThread.update_failed_task", releases=">=0.23", when=_DECODING)
def take_it_off_a_failure(original: Function, thread: Any, request: str) -> None:
    original(thread, request.removeprefix(_PATCHED))


@wraps(f"{_EARLIER}:{_WORKER}.get_finished", releases="<0.18", when=_DECODING)
@wraps(f"{_LATER}:{_WORKER}.get_finished", releases=">=0.18", when=_DECODING)
def tell_the_scheduler(original: Function, worker: Any) -> Any:
    """From 0.18.0 on, the engine has ids of its own."""
    own_ids = dict(getattr(worker, "request_map", ())) if _UNMARKED else {}
    sent, received = original(worker)
    for request in _UNMARKED.copy():
        if (own := own_ids.get(request, request)) in received:
            _UNMARKED.remove(request)
            received.add(_UNCHECKED + own)
    return sent, received


@wraps("vllm.v1.core.sched.scheduler:Scheduler.update_from_output", when=_DECODING)
@wraps("vllm_ascend.core.recompute_scheduler:RecomputeScheduler.update_from_output", when=_DECODING)
def end_the_unchecked(original: Function, scheduler: Any, step: Any, result: Any) -> Any:
    transfers = result.kv_connector_output
    received = (transfers and transfers.finished_recving) or set()
    unchecked = {name for name in received if name.startswith(_UNCHECKED)}
    received -= unchecked
    by_client = original(scheduler, step, result)
    for name in unchecked:
        request = scheduler.requests.get(name.removeprefix(_UNCHECKED))
        if request and not request.is_finished():
            _end(scheduler, request, by_client)
    return by_client


def _end(scheduler: Any, request: Any, by_client: dict[int, Any]) -> None:
    from vllm.v1.request import RequestStatus

    _warn_once(_REASON)
    scheduler.finish_requests(request.request_id, RequestStatus.FINISHED_ABORTED)
    scheduler.finished_recving_kv_req_ids.discard(request.request_id)
    tell_the_client(by_client, request, "ABORT", f"vllm-ascend-patches: {_REASON}")


_warn_once = functools.cache(log.warning)
