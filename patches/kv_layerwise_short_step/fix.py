"""Upstream: MLA hands its layer to the KV connector only in a step that has a prefill.
Right: on a prefill node, what looks like a decode is the end of a prompt.
Fix: hand the layer over in those steps too.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_MODULE = "vllm_ascend.distributed.mooncake_layerwise_connector"

_SENDING = Switch()


@after(f"{_MODULE}:MooncakeLayerwiseConnectorWorker.__init__")
def notice_the_sender(worker: Any) -> None:
    if worker.vllm_config.kv_transfer_config.is_kv_producer:
        _SENDING.turn_on()


@wraps("vllm_ascend.attention.mla_v1:AscendMLAImpl.forward", when=_SENDING)
def send_after_a_decode(
    original: Function,
    attention: Any,
    layer: str,
    states: Any,
    cache: Any,
    metadata: Any,
    *rest: Any,
) -> Any:
    from vllm.distributed.kv_transfer import get_kv_transfer_group
    from vllm_ascend.attention.utils import maybe_save_kv_layer_to_connector

    output = original(attention, layer, states, cache, metadata, *rest)
    is_scheduled = getattr(get_kv_transfer_group(), "_connector_metadata", None) is not None
    if is_scheduled and metadata is not None and not metadata.num_prefills:
        # 0.13.0 sends once this event has passed.
        metadata.reshape_cache_event = torch.npu.Event()  # type: ignore[attr-defined]
        metadata.reshape_cache_event.record()
        maybe_save_kv_layer_to_connector(layer, list(cache))
    return output
