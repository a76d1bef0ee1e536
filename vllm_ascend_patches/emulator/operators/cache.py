"""The paged KV cache: [blocks, block size, heads, width]. Slot = block * block size + offset."""

from __future__ import annotations

import torch
from torch import Tensor

from .contract import (
    NotEmulated,
    emulated_only,
    require,
    require_dtype,
    require_halves,
    require_range,
    require_shape,
    undefined,
)
from .norms import normalize
from .registry import emulates
from .rotary import interleave_rope
from .waivers import Waiver, waive


def write_slots(cache: Tensor, rows: Tensor, slots: Tensor) -> None:
    """A negative slot is padding."""
    require_dtype(torch.int32, torch.int64, slots=slots)
    require_shape(None, slots=slots)
    require_shape(None, None, None, None, cache=cache)
    require_shape(None, *cache.shape[2:], rows=rows)
    require(len(slots) >= len(rows), f"{len(rows)} rows need as many slots, not {len(slots)}")
    waive(Waiver.SPARE_SLOTS, len(slots) > len(rows))
    slots = slots[: len(rows)]
    blocks, block_size = cache.shape[:2]
    require(slots < blocks * block_size, "a slot lies beyond the cache")
    real = slots >= 0
    cache[slots[real] // block_size, slots[real] % block_size] = rows[real]


def read_sequence(cache: Tensor, blocks: Tensor, length: int, start: int = 0) -> Tensor:
    """`length` cached tokens of the sequence whose row of the block table is `blocks`."""
    require_dtype(torch.int32, block_table=blocks)
    block_size = cache.shape[1]
    require(
        length == 0 or start + length <= len(blocks) * block_size,
        "a sequence is longer than its row of the block table",
    )
    positions = torch.arange(start, start + length)
    used = blocks[positions // block_size]
    require_range(0, len(cache) - 1, block_table=used)
    return cache[used, positions % block_size]


@emulates("_npu_reshape_and_cache")
def reshape_and_cache(
    key: Tensor, value: Tensor, key_cache: Tensor, value_cache: Tensor, slot_indices: Tensor
) -> None:
    emulated_only(False, int8_cache=torch.int8 in (key_cache.dtype, value_cache.dtype))
    require_halves(key=key, value=value, key_cache=key_cache, value_cache=value_cache)
    write_slots(key_cache, key, slot_indices)
    write_slots(value_cache, value, slot_indices)


@emulates("_npu_reshape_and_cache_siso")
def reshape_and_cache_siso(key: Tensor, key_cache: Tensor, slot_indices: Tensor) -> None:
    emulated_only(False, int8_cache=key_cache.dtype == torch.int8)
    require_halves(key=key, key_cache=key_cache)
    write_slots(key_cache, key, slot_indices)


@emulates("npu_kv_rmsnorm_rope_cache")
def kv_rmsnorm_rope_cache(
    kv: Tensor,
    gamma: Tensor,
    cos: Tensor,
    sin: Tensor,
    index: Tensor,
    k_cache: Tensor,
    ckv_cache: Tensor,
    epsilon: float,
    cache_mode: str,
    is_output_kv: bool,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Writes both caches in place, although the schema does not say so."""
    emulated_only("PA", "PA_BNSD", cache_mode=cache_mode)
    require_halves(kv=kv, gamma=gamma, k_cache=k_cache, ckv_cache=ckv_cache)
    require_dtype(torch.int64, index=index)
    latent_width, rope_width = ckv_cache.shape[-1], k_cache.shape[-1]
    require_shape(None, 1, None, latent_width + rope_width, kv=kv)
    require_shape(kv.shape[0] * kv.shape[2], index=index)
    waive(Waiver.MLA_WIDTHS, latent_width != 512)
    latent = normalize(kv[..., :latent_width], gamma, epsilon)[0].to(kv.dtype)
    rope = interleave_rope(kv[..., latent_width:], cos, sin)
    write_slots(ckv_cache, latent.reshape(-1, 1, latent_width), index)
    write_slots(k_cache, rope.reshape(-1, 1, rope_width), index)
    if not is_output_kv:
        rope, latent = (undefined(*each.shape, dtype=kv.dtype) for each in (rope, latent))
    return k_cache, ckv_cache, rope, latent


@emulates("npu_paged_cache_load.out")
def paged_cache_load(
    key_cache: Tensor,
    value_cache: Tensor,
    block_table: Tensor,
    context_lens: Tensor,
    seq_starts: Tensor | None,
    key: Tensor,
    value: Tensor,
) -> tuple[Tensor, Tensor]:
    require_halves(key_cache=key_cache, value_cache=value_cache, key=key, value=value)
    require_dtype(torch.int32, context_lens=context_lens, seq_starts=seq_starts)
    require_shape(None, None, block_table=block_table)
    require_shape(len(block_table), context_lens=context_lens, seq_starts=seq_starts)
    lengths = context_lens.tolist()
    starts = [0] * len(lengths) if seq_starts is None else seq_starts.tolist()
    if any(start % key_cache.shape[1] for start, length in zip(starts, lengths) if length):
        raise NotEmulated("a start inside a block is not emulated: a device may round it down")
    for cache, out in ((key_cache, key), (value_cache, value)):
        require_shape(sum(lengths), *cache.shape[2:], output=out)
        out.copy_(
            torch.cat([read_sequence(cache, *row) for row in zip(block_table, lengths, starts)])
        )
    return key, value


def transpose_by_block(
    kCache: list[Tensor],
    vCache: list[Tensor],
    blockIDs: Tensor,
    blockSize: int,
    headNum: int,
    headDim: int,
    splitNum: int,
    layerNum: int,
) -> None:
    """Each block has arrived in parts, one from each prefill rank. It joins their heads."""
    require(headNum % splitNum == 0, "splitNum must divide headNum")
    require_dtype(torch.int64, blockIDs=blockIDs)
    for cache in (*kCache[:layerNum], *vCache[:layerNum]):
        require_shape(None, blockSize, headNum, headDim, cache=cache)
        parts = cache[blockIDs].view(len(blockIDs), splitNum, blockSize, -1)
        cache[blockIDs] = parts.transpose(1, 2).reshape(-1, blockSize, headNum, headDim)
