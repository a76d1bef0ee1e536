"""Attention over packed sequences, as ATB has it. Queries are the last tokens of their context."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from vllm_ascend_patches.emulator import observer

from .cache import read_sequence
from .contract import pad_undefined, require, require_halves, require_shape
from .registry import emulates
from .waivers import Waiver, waive

_QUERIES_AT_ONCE = 256  # bounds the memory for scores


@functools.cache
def _future(size: int) -> Tensor:
    return torch.ones(size, size, dtype=torch.bool).triu_(1)


def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    scale: float,
    *,
    causal: bool = False,
    bias: Tensor | None = None,
    reach: int | None = None,  # how many tokens before its own a causal query sees
) -> tuple[Tensor, Tensor]:
    """One sequence, as [tokens, heads, width]. Gives float32 values and each softmax's log-sum."""
    queries, heads, _ = query.shape
    keys, kv_heads, _ = key.shape
    require(heads % kv_heads == 0, "the KV heads must divide the query heads")
    require(not causal or queries <= keys, "a sequence has more queries than tokens")
    # [KV head, query head within it, token, width]
    q = torch.unflatten(query.float().transpose(0, 1), 0, (kv_heads, -1)) * scale
    k, v = (each.float().transpose(0, 1)[:, None] for each in (key, value))
    result, log_sums = torch.empty(queries, heads, value.shape[2]), torch.empty(queries, heads)
    for start in range(0, queries, _QUERIES_AT_ONCE):
        end = min(start + _QUERIES_AT_ONCE, queries)
        seen = keys - queries + end if causal else keys
        scores = q[:, :, start:end] @ k[:, :, :seen].mT
        if bias is not None:
            scores += bias[start:end, :seen]
        if causal:
            scores[..., seen - (end - start) :].masked_fill_(_future(end - start), -math.inf)
        if reach is not None:
            places = torch.arange(seen - (end - start), seen)[:, None]
            scores.masked_fill_(torch.arange(seen) < places - reach, -math.inf)
        result[start:end] = (scores.softmax(-1) @ v[:, :, :seen]).flatten(0, 1).transpose(0, 1)
        log_sums[start:end] = scores.logsumexp(-1).flatten(0, 1).T
    return result, log_sums


def split_sequences(packed: Tensor, lengths: Sequence[int]) -> Sequence[Tensor]:
    total = sum(lengths)
    require(min(lengths, default=-1) >= 0, "there must be sequences, and no negative length")
    require(total <= len(packed), f"the lengths add up to {total}, but {len(packed)} rows came")
    waive(Waiver.PADDED_QUERIES, total < len(packed))
    return packed[:total].split_with_sizes(list(lengths))


def read_contexts(cache: Tensor, block_table: Tensor, lengths: Sequence[int]) -> list[Tensor]:
    require_shape(None, None, block_table=block_table)
    require(len(block_table) >= len(lengths), "block_table must have a row for each sequence")
    return [read_sequence(cache, blocks, length) for blocks, length in zip(block_table, lengths)]


def require_triangle(mask: Tensor | None, size: int) -> None:
    """A compressed mask stands for causal attention at any length."""
    require(mask is not None, "causal attention needs a mask")
    assert mask is not None
    require_shape(size, size, mask=mask)
    # Eight flags at a time: torch compares slowly, and each attention call comes here.
    found, expected = (each.flatten().view(torch.int64) for each in (mask.bool(), _future(size)))
    require(torch.equal(found, expected), "the mask must be set above its diagonal only")


def _write(out: Tensor, query: Tensor, sequences: Sequence[Tensor]) -> None:
    rows = pad_undefined(torch.cat(list(sequences)), len(query))
    require(out.numel() == rows.numel(), f"out must hold {list(rows.shape)}, not {list(out.shape)}")
    out.copy_(rows.view_as(out))


def _paged_sequences(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    block_table: Tensor,
    query_lens: Sequence[int],
    context_lens: Tensor,
    num_heads: int,
    num_kv_heads: int,
) -> list[tuple[Tensor, Tensor, Tensor]]:
    require_shape(None, num_heads, None, query=query)
    require_shape(None, None, num_kv_heads, query.shape[2], key_cache=key_cache)
    require_shape(*key_cache.shape[:3], None, value_cache=value_cache)
    require_shape(len(query_lens), context_lens=context_lens)
    keys, values = (
        read_contexts(cache, block_table, context_lens.tolist())
        for cache in (key_cache, value_cache)
    )
    return list(zip(split_sequences(query, query_lens), keys, values))


@emulates("_npu_flash_attention")
def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    seq_len: Tensor,
    scale_value: float,
    num_heads: int,
    num_kv_heads: int,
    out: Tensor,
) -> None:
    require_halves(query=query, key=key, value=value, mask=mask, out=out)
    require_shape(None, num_heads, None, query=query)
    require_shape(None, num_kv_heads, query.shape[2], key=key)
    require_shape(len(key), num_kv_heads, None, value=value)
    require_shape(None, None, mask=mask)
    lengths = seq_len.tolist()
    parts = [split_sequences(each, lengths) for each in (query, key, value)]
    require(min(mask.shape) >= max(lengths), "the mask must cover the longest sequence")
    # A float16 mask is added to the scores. In any other, 1 hides a token.
    bias = mask if mask.dtype == torch.float16 else mask * -3e38
    _write(out, query, [attend(q, k, v, scale_value, bias=bias)[0] for q, k, v in zip(*parts)])


@emulates("_npu_flash_attention_qlens")
def flash_attention_qlens(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    block_table: Tensor,
    mask: Tensor,
    seq_len: Tensor,
    context_lens: Tensor,
    num_kv_heads: int,
    num_heads: int,
    scale_value: float,
    out: Tensor,
) -> None:
    require_halves(query=query, key_cache=key_cache, value_cache=value_cache, mask=mask, out=out)
    require_triangle(mask, 128)
    sequences = _paged_sequences(
        query,
        key_cache,
        value_cache,
        block_table,
        seq_len.tolist(),
        context_lens,
        num_heads,
        num_kv_heads,
    )
    _write(out, query, [attend(*each, scale_value, causal=True)[0] for each in sequences])


@emulates("_npu_paged_attention_splitfuse")
def paged_attention_splitfuse(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    block_table: Tensor,
    context_lens: Tensor,
    mask: Tensor,
    seq_len: Tensor,
    num_kv_heads: int,
    num_heads: int,
    scale_value: float,
    out: Tensor,
) -> None:
    """The mask has a row for each query, and is added to the scores."""
    require_halves(query=query, key_cache=key_cache, value_cache=value_cache, mask=mask, out=out)
    require_shape(None, None, mask=mask)
    require(context_lens <= mask.shape[1], "the mask must cover the longest sequence")
    lengths = seq_len.tolist()
    sequences = _paged_sequences(
        query, key_cache, value_cache, block_table, lengths, context_lens, num_heads, num_kv_heads
    )
    biases = split_sequences(mask, lengths)
    _write(
        out,
        query,
        [attend(*each, scale_value, bias=bias)[0] for each, bias in zip(sequences, biases)],
    )


@emulates("_npu_paged_attention")
def paged_attention(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    num_kv_heads: int,
    num_heads: int,
    scale_value: float,
    block_table: Tensor,
    context_lens: Tensor,
    out: Tensor,
    workspace: Tensor | None = None,  # a device's scratch memory
) -> None:
    require_halves(query=query, key_cache=key_cache, value_cache=value_cache, out=out)
    one_each = [1] * len(context_lens)
    if observer.is_capturing():  # a device runs nothing now, and upstream names a huge context
        context_lens = context_lens.clamp(max=block_table.shape[1] * key_cache.shape[1])
    sequences = _paged_sequences(
        query, key_cache, value_cache, block_table, one_each, context_lens, num_heads, num_kv_heads
    )
    _write(out, query, [attend(*each, scale_value)[0] for each in sequences])
