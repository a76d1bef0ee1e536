"""Upstream: with MLA, each prefill rank sends its layers to the decode rank of its own number.
Right: all prefill ranks hold the same cache, and each decode rank needs it from one of them.
Fix: describe them as the connector describes ranks that share a KV head.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after

_MODULE = "vllm_ascend.distributed.mooncake_layerwise_connector"


@after(f"{_MODULE}:MooncakeLayerwiseConnectorWorker.__init__")
def let_one_rank_send(worker: Any) -> None:
    if worker.vllm_config.model_config.is_deepseek_mla:
        ratio = worker._prefill_tp_size // worker._decode_tp_size
        worker.pd_tp_ratio = worker.num_head_replica = ratio
