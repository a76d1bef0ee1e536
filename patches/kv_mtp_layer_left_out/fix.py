"""Upstream: the decode node reads the KV cache of the model's own layers.
Right: the MTP layer attends to the prompt too. Its cache follows the last stage's.
Fix: in the thread that reads, give the last stage one more layer.
"""

import threading
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_MTP = Switch()


@after("vllm_ascend.distributed.mooncake_connector:KVCacheRecvingThread.__init__")
def notice_the_layer(thread: Any) -> None:
    if len(thread.kv_caches) > thread.model_config.hf_config.num_hidden_layers:
        _WITH_MTP.turn_on()


@wraps("vllm.distributed.utils:get_pp_indices", when=_WITH_MTP)
def add_the_layer(original: Function, layers: int, stage: int, stages: int) -> tuple[int, int]:
    first, end = original(layers, stage, stages)
    is_reading = threading.current_thread().name == "KVCacheRecvingThread"
    return first, end + (is_reading and stage == stages - 1)
