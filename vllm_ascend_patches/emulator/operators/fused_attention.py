"""npu_fused_infer_attention_score, for packed tokens (TND) and for decoding (BNSD, BSH)."""

from __future__ import annotations

import inspect
from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.plan.installation import has_cann

from .attention import attend, read_contexts, require_triangle, split_sequences
from .contract import (
    NotEmulated,
    emulated_only,
    pad_undefined,
    require,
    require_dtype,
    require_halves,
    require_shape,
    undefined,
)
from .registry import emulates
from .waivers import Waiver, waive

_NO_MASK, _CAUSAL, _BAND = 0, 3, 4
_NO_LIMIT = 2**31 - 1
_NAMES_IN_V1 = {
    "actual_seq_qlen": "actual_seq_lengths",
    "actual_seq_kvlen": "actual_seq_lengths_kv",
    "num_query_heads": "num_heads",
    "softmax_scale": "scale",
    "return_softmax_lse": "softmax_lse_flag",
}


@emulates("npu_fused_infer_attention_score", "npu_fused_infer_attention_score.out")
def fused_infer_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    atten_mask: Tensor | None,
    actual_seq_lengths: list[int] | None,
    actual_seq_lengths_kv: list[int] | None,
    block_table: Tensor | None,
    query_rope: Tensor | None,
    key_rope: Tensor | None,
    num_heads: int,
    scale: float,
    input_layout: str,
    num_key_value_heads: int,
    sparse_mode: int,
    block_size: int,
    pre_tokens: int,
    next_tokens: int,
    softmax_lse_flag: bool,
    learnable_sink: Tensor | None = None,  # only in v2
    workspace: Tensor | None = None,  # a device's scratch memory
    out: list[Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    emulated_only("TND", "BNSD", "BSH", "TND_NTD", "BNSD_NBSD", input_layout=input_layout)
    input_layout, _, heads_first = input_layout.partition("_")
    require_halves(query=query, key=key, value=value, query_rope=query_rope, key_rope=key_rope)
    require((query_rope is None) == (key_rope is None), "query_rope and key_rope come together")
    if actual_seq_lengths_kv is None:
        raise NotEmulated("a call without actual_seq_lengths_kv is not emulated")
    kv_heads = num_key_value_heads or num_heads
    causal = _is_causal(sparse_mode, atten_mask)
    reach = _reach(sparse_mode, atten_mask, pre_tokens, next_tokens)

    def contexts(source: Tensor) -> list[Tensor]:
        if block_table is not None:
            cache = _as_cache(source, kv_heads, block_size)
            return read_contexts(cache, block_table, actual_seq_lengths_kv)
        emulated_only("TND", input_layout_without_pages=input_layout)
        require_shape(None, kv_heads, None, key_or_value=source)
        return list(split_sequences(source, _lengths_from(actual_seq_lengths_kv)))

    keys, values = contexts(key), contexts(value)
    if query_rope is not None and key_rope is not None:
        if block_table is None and has_cann("8.5"):  # a prefill, whose keys are unpacked
            require(kv_heads == num_heads, "without pages, MLA has a KV head for each query head")
        else:
            has_pages = block_table is not None and block_size in (16, 128)
            require(has_pages, "MLA needs pages of 16 or 128")
            require(kv_heads == 1, "MLA has one KV head")
        emulated_only("TND", "BNSD", input_layout_for_mla=input_layout)
        waive(Waiver.MLA_HEADS, num_heads not in (32, 64, 128))
        waive(Waiver.MLA_WIDTHS, (query.shape[-1], query_rope.shape[-1]) != (512, 64))
        query = torch.cat([query, query_rope], -1)
        keys = [torch.cat(parts, -1) for parts in zip(keys, contexts(key_rope))]
    else:
        require(num_heads <= 64 * kv_heads, "a KV head may serve at most 64 query heads")
        waive(Waiver.TND_SHAPES, input_layout == "TND")

    queries = _queries(query, input_layout, num_heads, actual_seq_lengths)
    require(len(queries) == len(keys), "actual_seq_lengths_kv must have one entry a sequence")
    if atten_mask is not None and not causal:
        emulated_only("BNSD", input_layout_for_a_full_mask=input_layout)
        keys, values = (
            _shown(each, atten_mask, block_table, block_size) for each in (keys, values)
        )
    if causal and len(keys) > 1 and len(keys[-1]) == 1 < len(queries[-1]):
        waive(Waiver.PADDING_SEQUENCE, needed=True)
        keys, values = [*keys[:-1], keys[-1][:0]], [*values[:-1], values[-1][:0]]
    # A full graph is padded with sequences that have no context, and whose rows nobody reads.
    results = [
        attend(q, k, v, scale, causal=causal and len(k) > 0, reach=reach)
        for q, k, v in zip(queries, keys, values)
    ]
    result, log_sums = (pad_undefined(torch.cat(each), len(query)) for each in zip(*results))
    if learnable_sink is not None:  # one more score for each head, which has no value
        require_shape(num_heads, learnable_sink=learnable_sink)
        result *= (log_sums - learnable_sink.float()).sigmoid()[..., None]
    result = result.view(*query.shape[:-1], -1)
    if softmax_lse_flag:
        emulated_only(("TND", None, None), with_log_sums=(input_layout, out, learnable_sink))
    if heads_first:
        result = result.transpose(0, 1).contiguous()
    if out is None:
        return result.to(query.dtype), log_sums[..., None] if softmax_lse_flag else torch.zeros(1)
    require(len(out) == 2, "out must hold the result and the softmax's log-sums")
    require_dtype(query.dtype, out=out[0])
    require_shape(*result.shape, out=out[0])
    return out[0].copy_(result), out[1]


@emulates("npu_fused_infer_attention_score_v2", "npu_fused_infer_attention_score_v2.out")
def fused_infer_attention_score_v2(**others: Any) -> tuple[Tensor, Tensor]:
    """The same operator, with other names for its arguments."""
    call = {_NAMES_IN_V1.get(name, name): value for name, value in others.items()}
    modelled = inspect.signature(fused_infer_attention_score).parameters
    for name in sorted(call.keys() - modelled.keys()):
        if isinstance(value := call.pop(name), Tensor) or value:
            raise NotEmulated(f"{name} is not emulated, except at its default")
    return fused_infer_attention_score(**call)


@emulates("npu_attention_update")
def attention_update(
    lse: list[Tensor], local_out: list[Tensor], update_type: int
) -> tuple[Tensor, Tensor]:
    """Joins the attention over several parts of a context."""
    require(1 <= len(lse) == len(local_out) <= 16, "it joins 1 to 16 parts")
    for log_sums, values in zip(lse, local_out):
        require_dtype(torch.float32, lse=log_sums)
        require_shape(len(lse[0]), lse=log_sums)
        require_shape(len(lse[0]), None, local_out=values)
    shares = torch.stack(lse).softmax(0)[..., None]
    joined = (torch.stack(local_out) * shares).sum(0).to(local_out[0].dtype)
    return joined, torch.stack(lse).logsumexp(0) if update_type else undefined(0)


def _is_causal(sparse_mode: int, mask: Tensor | None) -> bool:
    emulated_only(_NO_MASK, _CAUSAL, _BAND, sparse_mode=sparse_mode)
    require_dtype(torch.bool, torch.int8, torch.uint8, atten_mask=mask)
    if sparse_mode == _BAND and mask is not None and mask[-1, 0]:
        waive(Waiver.BAND_MASK, True)
    elif sparse_mode != _NO_MASK:
        require_triangle(mask, 2048)
    return sparse_mode != _NO_MASK


def _reach(sparse_mode: int, mask: Tensor | None, pre_tokens: int, next_tokens: int) -> int | None:
    """The manual gives both counts no effect without a mask."""
    if sparse_mode == _BAND:
        emulated_only(0, next_tokens=next_tokens)
        return pre_tokens
    if mask is not None:
        emulated_only(_NO_LIMIT, pre_tokens=pre_tokens)
        emulated_only(_NO_LIMIT, *[0] * (sparse_mode == _CAUSAL), next_tokens=next_tokens)
    return None


def _shown(contexts: list[Tensor], mask: Tensor, table: Tensor | None, block: int) -> list[Tensor]:
    """The tokens that a decode's mask does not hide."""
    assert table is not None
    require_shape(len(contexts), 1, 1, None, atten_mask=mask)
    require(mask.shape[3] >= table.shape[1] * block, "the mask must cover the whole block table")
    return [each[row[: len(each)] == 0] for each, row in zip(contexts, mask.flatten(1))]


def _lengths_from(ends: list[int]) -> list[int]:
    return [end - start for start, end in zip([0, *ends], ends)]


def _as_cache(pages: Tensor, kv_heads: int, block_size: int) -> Tensor:
    """From [blocks, block size, heads * width] or [blocks, heads, block size, width]."""
    emulated_only(3, 4, cache_dimensions=pages.dim())
    if pages.dim() == 3:
        require_shape(None, block_size, None, cache=pages)
        return torch.unflatten(pages, 2, (kv_heads, -1))
    require_shape(None, kv_heads, block_size, None, cache=pages)
    return pages.transpose(1, 2)


def _queries(query: Tensor, layout: str, heads: int, ends: list[int] | None) -> list[Tensor]:
    if layout == "BSH":
        require_shape(None, None, None, query=query)
        require(query.shape[2] % heads == 0, "num_heads must divide the width of query")
        query = torch.unflatten(query, 2, (heads, -1)).transpose(1, 2)
    if layout != "TND":
        require_shape(None, heads, None, None, query=query)
        emulated_only(1, queries_per_sequence=query.shape[2])  # with one, the lengths are unused
        return list(query.transpose(1, 2))
    require_shape(None, heads, None, query=query)
    require(ends is not None, "TND needs actual_seq_lengths")
    return list(split_sequences(query, _lengths_from(ends or [])))


@emulates(
    "_npu_fused_infer_attention_score_get_max_workspace",
    "_npu_fused_infer_attention_score_v2_get_max_workspace",
    "_npu_paged_attention_get_workspace",
)
def max_workspace(query: Tensor, **others: object) -> Tensor:
    """The emulator needs no scratch memory. The attention call itself checks the arguments."""
    return query.new_empty(0, dtype=torch.uint8)
