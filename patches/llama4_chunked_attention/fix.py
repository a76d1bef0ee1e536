"""unsupported-model has refused any launch whose context is longer than a chunk."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.model_executor.models.llama4:Llama4Attention.__init__")
def attend_plainly(original: Function, *args: Any, **kwargs: Any) -> None:
    from vllm.model_executor.models import llama4

    def plain(*args: Any, attention_chunk_size: int, **kwargs: Any) -> Any:
        return llama4.Attention(*args, **kwargs)

    chunked, llama4.ChunkedLocalAttention = llama4.ChunkedLocalAttention, plain
    try:
        original(*args, **kwargs)
    finally:
        llama4.ChunkedLocalAttention = chunked
