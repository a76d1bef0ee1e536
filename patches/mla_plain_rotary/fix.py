"""Upstream: MLA relies on tables, and on an argument, that only YaRN's rotary embedding has.
Right: a model without rope_scaling has the angles of YaRN with a factor of 1.
Fix: lay its angles out in those tables. Where MLA also calls the embedding, give it that YaRN.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after

_BUILT = "vllm_ascend.attention.mla_v1:AscendMLAImpl.__init__"


@after(_BUILT, releases=">=0.10.1")
@after(
    "vllm_ascend.torchair.torchair_mla:AscendMLATorchairImpl.__init__", releases=">=0.10.1,<0.12"
)
def add_tables(attention: Any) -> None:
    rotary = attention.rotary_emb  # all layers share it
    if rotary is not None and not hasattr(rotary, "cos_cached"):
        cos, sin = rotary.cos_sin_cache.chunk(2, dim=-1)
        rotary.register_buffer("cos_cached", cos.repeat(1, 2), persistent=False)
        rotary.register_buffer("sin_cached", sin.repeat(1, 2), persistent=False)


@after(_BUILT, releases="<0.10.1")
def rotate_as_yarn(attention: Any) -> None:
    from vllm.model_executor.layers.rotary_embedding import RotaryEmbedding, get_rope

    plain = attention.rotary_emb
    if type(plain) is RotaryEmbedding:
        add_tables(attention)
        length = plain.max_position_embeddings
        yarn = {
            "rope_type": "deepseek_yarn",
            "factor": 1,
            "original_max_position_embeddings": length,
        }
        attention.rotary_emb = get_rope(
            plain.head_size, plain.rotary_dim, length, plain.base, plain.is_neox_style, yarn
        )
