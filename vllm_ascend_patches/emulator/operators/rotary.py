"""Rotary position embeddings."""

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
)
from .registry import emulates
from .waivers import Waiver, waive

# A device keeps the table of the first _npu_rotary_embedding call for the life of the process.
first_table: list[Tensor] = []


def rotate_halves(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    front, back = x.float().chunk(2, -1)
    return (x.float() * cos + torch.cat([-back, front], -1) * sin).to(x.dtype)


def evens_first(x: Tensor) -> Tensor:
    return torch.cat([x[..., 0::2], x[..., 1::2]], -1)


@emulates("_npu_rotary_embedding")
def rotary_embedding(
    positions: Tensor,
    query: Tensor,
    key: Tensor,
    head_size: int,
    cos_sin_cache: Tensor,
    is_neox_style: bool,
) -> None:
    require_halves(query=query, key=key)
    require_dtype(query.dtype, torch.float32, cos_sin_cache=cos_sin_cache)
    require_shape(None, positions=positions)
    require_shape(len(positions), None, query=query, key=key)
    require_shape(None, None, cos_sin_cache=cos_sin_cache)
    require_range(0, len(cos_sin_cache) - 1, positions=positions)
    # In neox style head_size never reaches the device: a head is as wide as the table.
    width = cos_sin_cache.shape[1]
    if not is_neox_style and head_size != width:
        raise NotEmulated("interleaved rotation of a part of each head is not emulated")
    require(
        query.shape[1] % width == 0 and key.shape[1] % width == 0,
        "query and key must hold whole heads of the table's width",
    )
    if not first_table:
        first_table.append(cos_sin_cache)
    require(
        first_table[0] is cos_sin_cache or torch.equal(first_table[0], cos_sin_cache),
        "cos_sin_cache must be the same in every call, as a process keeps the first",
    )

    cos, sin = (half.repeat(1, 1, 2) for half in cos_sin_cache[positions, None].chunk(2, -1))
    for flat in (query, key):
        heads = torch.unflatten(flat, 1, (flat.shape[1] // width, width))
        if is_neox_style:
            heads.copy_(rotate_halves(heads, cos, sin))
        else:
            heads[..., 0::2], heads[..., 1::2] = rotate_halves(evens_first(heads), cos, sin).chunk(
                2, -1
            )


@emulates("npu_apply_rotary_pos_emb")
def apply_rotary_pos_emb(
    query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, layout: str
) -> tuple[Tensor, Tensor]:
    """Rotates in place, although the schema does not say so."""
    emulated_only("BSH", "BSND", layout=layout)
    require_halves(query=query, key=key, cos=cos, sin=sin)
    require_shape(None, None, None, None, query=query)
    batch, length, _, width = query.shape
    require_shape(batch, length, None, width, key=key)
    require_shape(batch, length, 1, width, cos=cos, sin=sin)
    waive(Waiver.ROTARY_WIDTH, width != 128)
    return query.copy_(rotate_halves(query, cos, sin)), key.copy_(rotate_halves(key, cos, sin))


@emulates("npu_interleave_rope")
def interleave_rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    require_halves(x=x, cos=cos, sin=sin)
    require_shape(None, None, None, None, x=x)
    batch, _, length, width = x.shape
    require_shape(batch, 1, None, width, cos=cos)
    require_shape(*cos.shape, sin=sin)
    require(cos.shape[2] in (1, length), "cos and sin must have one position, or those of x")
    waive(Waiver.MLA_WIDTHS, width != 64)
    return rotate_halves(evens_first(x), cos, sin)
