"""Upstream: Llama 4 asks for chunked attention, which vllm-ascend's backend cannot build.
Right: while the context fits into one chunk, chunked and plain attention are the same.
Fix: in that case, build the layer as plain attention. unsupported-model refuses a longer context.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_LATER = "vllm.model_executor.layers.attention.chunked_local_attention:ChunkedLocalAttention"


@wraps(
    "vllm.attention.layers.chunked_local_attention:ChunkedLocalAttention.__init__", releases="<0.18"
)
def attend_plainly(
    original: Function, layer: Any, *args: Any, attention_chunk_size: int, **kwargs: Any
) -> None:
    from vllm.attention.layer import Attention
    from vllm.config import get_current_vllm_config

    if get_current_vllm_config().model_config.max_model_len <= attention_chunk_size:
        Attention.__init__(layer, *args, **kwargs)
    else:
        original(layer, *args, attention_chunk_size=attention_chunk_size, **kwargs)


@wraps(f"{_LATER}.__init__", releases=">=0.18")
def build_a_plain_layer(
    original: Function, layer: Any, *args: Any, attention_chunk_size: int, **kwargs: Any
) -> None:
    """Here the class also asks for a KV cache of its own kind, so the layer leaves it."""
    from vllm.config import get_current_vllm_config
    from vllm.model_executor.layers.attention import Attention

    if get_current_vllm_config().model_config.max_model_len <= attention_chunk_size:
        layer.__class__ = Attention
        Attention.__init__(layer, *args, **kwargs)
    else:
        original(layer, *args, attention_chunk_size=attention_chunk_size, **kwargs)
