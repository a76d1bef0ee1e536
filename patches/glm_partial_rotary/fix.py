"""Upstream: the rotary operator gets whole heads, although the model rotates only a part of each.
Right: the rest of each head stays as it is.
Fix: hand the operator only that part.
"""

from __future__ import annotations

from typing import Any

from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_IS_PARTIAL = Switch()


@after("vllm.model_executor.layers.rotary_embedding:RotaryEmbedding.__init__")
def notice_partial_rotation(rotary: Any) -> None:
    if rotary.rotary_dim < rotary.head_size:
        _IS_PARTIAL.turn_on()


@wraps("torch_npu:_npu_rotary_embedding", when=_IS_PARTIAL)
def rotate_the_front(
    original: Function,
    positions: Tensor,
    query: Tensor,
    key: Tensor,
    head_size: int,
    table: Tensor,
    is_neox_style: bool,
) -> None:
    """Like the operator, it works in place."""
    tokens, width = query.shape[0], table.shape[1]
    fronts = [each.view(tokens, -1, head_size)[..., :width] for each in (query, key)]
    packed = [front.contiguous().view(tokens, -1) for front in fronts]
    original(positions, *packed, width, table, is_neox_style)
    for front, rotated in zip(fronts, packed):
        front.copy_(rotated.view(tokens, -1, width))
