"""How much memory the device reports. vLLM fills what is free, so it is as little as will do."""

from __future__ import annotations

import os
import sys
from typing import Any

MODEL_BYTES = 1 << 20  # vLLM insists that loading the model took some
_LEAST, _MOST = 64 << 20, 4 << 30  # for the KV cache, which the host must really have
_HOMES_OF_THE_CONFIG = ("vllm.config", "vllm.config.vllm")


def total_bytes() -> int:
    """Enough for one context of the longest length, in the vLLM worker that is starting."""
    for home in _HOMES_OF_THE_CONFIG:
        config = getattr(sys.modules.get(home), "_current_vllm_config", None)
        if config is not None and config.model_config is not None:
            needed = min(_one_context(config), _MOST) + MODEL_BYTES
            share = config.cache_config.gpu_memory_utilization
            return max(_LEAST, int(needed / share)) + int(_held_back(config) / share)
    return _LEAST


def _one_context(config: Any) -> int:
    """At most: with keys and values apart, a draft's layer, and whole blocks."""
    model, parallel = config.model_config, config.parallel_config
    token = 2 * model.get_num_kv_heads(parallel) * model.get_head_size() * model.dtype.itemsize
    tokens = model.max_model_len + 2 * (config.cache_config.block_size or 128)
    return int(token * tokens * (model.get_num_layers(parallel) + 1))


def _held_back(config: Any) -> int:
    """TorchAir's worker keeps a margin, so that a later start finds room for a cached graph."""
    if not ((config.additional_config or {}).get("torchair_graph_config") or {}).get("enabled"):
        return 0
    return int(os.environ.get("VLLM_ASCEND_KV_CACHE_MEGABYTES_FLOATING_TOLERANCE", "64")) << 20
