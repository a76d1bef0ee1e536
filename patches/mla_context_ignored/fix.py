"""Upstream: without chunked prefill, MLA's ring attention is told of no cached context.
Right: a prefix from the cache is such a context too, and so is all that comes before drafts.
Fix: let the metadata describe the context, whatever the scheduler does.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after

_BUILT = "vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.__init__"
_TORCHAIRS = "vllm_ascend.torchair.torchair_mla:AscendMLATorchairMetadataBuilder.__init__"
_MOST_TOKENS = 2**17  # of context in one round, as with chunked prefill


@after(_BUILT, releases="<0.11")
@after(_TORCHAIRS, releases=">=0.10.1,<0.11")
def describe_it_on_request(builder: Any) -> None:
    """Without that setting, attention reads the cache by itself."""
    from vllm_ascend.ascend_config import get_ascend_config

    if get_ascend_config().chunked_prefill_for_mla:
        describe_the_context(builder)


@after(_BUILT, releases=">=0.11")
@after(_TORCHAIRS, releases="==0.11.0")
def describe_the_context(builder: Any) -> None:
    if builder.chunked_prefill_enabled:
        return
    config = getattr(builder, "runner", builder).vllm_config
    a_block_each = config.scheduler_config.max_num_seqs * builder.block_size
    tokens = min(8 * config.model_config.max_model_len, _MOST_TOKENS)
    builder.chunked_prefill_workspace_size = max(tokens, a_block_each)
    builder.chunked_prefill_workspace = None  # attention allocates its own
    builder.chunked_prefill_enabled = True  # in the builder it means only this
