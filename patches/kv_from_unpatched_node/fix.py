"""Upstream: a decode node takes any prefill node's KV cache.
Right: it must have been computed with all patches that change it.
Fix: each node names those patches in what it hands over. The other compares them with its own.
"""

import functools
from typing import Any

from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.transfer import handover_in, reject

_KEY = "vllm_ascend_patches"
_EARLIER = "vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnector"
_LATER = (
    "vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_layerwise_connector"
    ":MooncakeLayerwiseConnector"
)

_APART = Switch()


@after("vllm_config.__post_init__")
def notice_the_connector(config: Any) -> None:
    from vllm_ascend_patches.runtime.ranks import has_experts

    model, transfer = config.model_config, config.kv_transfer_config
    if model and transfer and has_experts(model.hf_config.to_dict()):
        _APART.turn_on()
        is_layerwise = "Layerwise" in str(transfer.kv_connector)
        # Only the node that gets a request second can check the other.
        if transfer.kv_role == ("kv_consumer" if is_layerwise else "kv_producer"):
            other = "prefill" if is_layerwise else "decode"
            _warn_once(f"This node cannot see whether a {other} node is patched. Check each one.")


@after("vllm.v1.core.sched.scheduler:Scheduler.__init__")
def notice_it_in_a_spawned_engine(scheduler: Any) -> None:
    notice_the_connector(scheduler.vllm_config)


@wraps("vllm.v1.core.sched.scheduler:Scheduler._connector_finished", when=_APART)
def tell_the_decode_node(original: Function, scheduler: Any, request: Any) -> Any:
    keeps_blocks, handover = original(scheduler, request)
    return keeps_blocks, handover and {**handover, _KEY: sorted(_own_patches())}


@wraps(f"{_EARLIER}Worker._access_metaserver", releases=">=0.11,<0.13")
@wraps(f"{_EARLIER}Scheduler._access_metaserver", releases="==0.13.0")
@wraps(f"{_LATER}Scheduler._access_metaserver", releases=">=0.18")
def tell_the_prefill_node(original: Function, owner: Any, url: str, message: Any) -> Any:
    return original(owner, url, {**message, _KEY: sorted(_own_patches())})


@wraps("vllm.sampling_params:SamplingParams._verify_args", when=_APART)
def compare(original: Function, settings: Any) -> None:
    original(settings)
    handover = handover_in(settings)
    if not handover.get("remote_engine_id"):  # no other node has seen this request yet
        return
    theirs = frozenset(map(str, handover.get(_KEY) or ()))
    is_decoding = handover.get("do_remote_prefill")
    prefill, decode = (theirs, _own_patches()) if is_decoding else (_own_patches(), theirs)
    if lacking := ", ".join(sorted(decode - prefill)):
        _warn_once(reason := f"The prefill node lacks patches that change the KV cache: {lacking}.")
        reject(f"Patch the prefill nodes first, as the decode nodes are. {reason}")
    if lacking := ", ".join(sorted(prefill - decode)):
        _warn_once(f"The decode node lacks {lacking}, so its answers may be wrong. Patch it too.")


@functools.cache
def _own_patches() -> frozenset[str]:
    from vllm_ascend_patches import status
    from vllm_ascend_patches.plan.catalog import Catalog

    manifests = Catalog().patches
    return frozenset(patch for patch in status() if manifests[patch].changes_kv_cache)


_warn_once = functools.lru_cache(maxsize=64)(log.warning)
