"""Attention over a paged KV cache, for layers with a sliding window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch_npu
from torch import Tensor

# Longer runs of queries are cut, so that the mask's width does not grow with the prompt.
_QUERIES_A_RUN = 512
# As vllm-ascend has it. Infinity would give NaN in a kernel that meets a wholly hidden block first.
_HIDDEN = -10000


class Cache(NamedTuple):
    keys: Tensor  # [blocks, block size, KV heads, width]
    values: Tensor


class Band(NamedTuple):
    """A step's queries in runs, each with only the blocks that its window reaches."""

    block_table: Tensor
    query_lens: Tensor  # on the host
    context_lens: Tensor  # on the host
    mask: Tensor  # a row for each query


def make_band(
    window: int,
    query_lens: Sequence[int],
    context_lens: Sequence[int],
    block_table: Tensor,
    cache: Cache,
) -> Band:
    """A query sees itself and the `window - 1` tokens before it."""
    block_size, device = cache.keys.shape[1], cache.keys.device
    runs = []
    positions: list[int] = []
    for request, (queries, context) in enumerate(zip(query_lens, context_lens)):
        for start in range(context - queries, context, _QUERIES_A_RUN):
            end = min(start + _QUERIES_A_RUN, context)
            skipped = max(start - window + 1, 0) // block_size
            origin = skipped * block_size
            runs.append((request, skipped, end - start, end - origin))
            positions += range(start - origin, end - origin)
    requests, first_blocks, queries_of_runs, contexts_of_runs = zip(*runs)
    width = max(contexts_of_runs)

    columns = torch.tensor(first_blocks)[:, None] + torch.arange(-(-width // block_size))
    columns.clamp_(max=block_table.shape[1] - 1)  # a shorter run does not read that far
    places = torch.tensor(requests)[:, None] * block_table.shape[1] + columns
    own = torch.tensor(positions, dtype=torch.int32).to(device)[:, None]
    others = torch.arange(width, dtype=torch.int32, device=device)
    is_hidden = (others > own) | (others <= own - window)
    return Band(
        block_table.flatten()[places.to(device)],
        torch.tensor(queries_of_runs, dtype=torch.int32),
        torch.tensor(contexts_of_runs, dtype=torch.int32),
        is_hidden.to(cache.keys.dtype) * _HIDDEN,
    )


def write_cache(key: Tensor, value: Tensor, cache: Cache, slots: Tensor) -> None:
    torch_npu._npu_reshape_and_cache(
        key=key,
        value=value.contiguous(),
        key_cache=cache.keys,
        value_cache=cache.values,
        slot_indices=slots,
    )


def attend_in_band(query: Tensor, cache: Cache, band: Band, scale: float, out: Tensor) -> None:
    """`query` and `out` are [tokens, heads, width]. Rows that pad the step are left alone."""
    tokens = len(band.mask)
    torch_npu._npu_paged_attention_splitfuse(
        query=query[:tokens],
        key_cache=cache.keys,
        value_cache=cache.values,
        mask=band.mask,
        block_table=band.block_table,
        seq_len=band.query_lens,
        context_lens=band.context_lens,
        num_kv_heads=cache.keys.shape[2],
        num_heads=query.shape[1],
        scale_value=scale,
        out=out[:tokens],
    )


def attend_to_all(
    query: Tensor,
    cache: Cache,
    block_table: Tensor,
    context_lens: Tensor,
    scale: float,
    out: Tensor,
) -> None:
    """One query a request."""
    torch_npu._npu_paged_attention(
        query=query,
        key_cache=cache.keys,
        value_cache=cache.values,
        num_kv_heads=cache.keys.shape[2],
        num_heads=query.shape[1],
        scale_value=scale,
        block_table=block_table,
        context_lens=context_lens,
        out=out,
    )
