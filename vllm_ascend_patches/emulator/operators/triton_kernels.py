"""The operator that vllm-ascend defines only with Triton, but that its graph mode always takes."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.library import Library

from .contract import require, require_halves, require_shape
from .norms import normalize
from .registry import bind
from .rotary import rotate_halves

_SCHEMA = (
    "qkv_rmsnorm_rope(Tensor input, Tensor sin, Tensor cos, Tensor q_weight, Tensor k_weight, "
    "SymInt q_hidden_size, SymInt kv_hidden_size, SymInt head_dim, float eps, Tensor? q_bias=None, "
    "Tensor? k_bias=None) -> (Tensor, Tensor, Tensor)"
)


def qkv_rmsnorm_rope(
    input: Tensor,
    sin: Tensor,
    cos: Tensor,
    q_weight: Tensor,
    k_weight: Tensor,
    q_hidden_size: int,
    kv_hidden_size: int,
    head_dim: int,
    eps: float,
    q_bias: Tensor | None,
    k_bias: Tensor | None,
) -> tuple[Tensor, Tensor, Tensor]:
    """As the kernel does, it rounds the normed heads to bfloat16 whatever their type."""
    require_halves(input=input, sin=sin, cos=cos)
    require_shape(None, q_hidden_size + 2 * kv_hidden_size, input=input)
    require(head_dim & (head_dim - 1) == 0, "head_dim must be a power of 2")
    require(q_hidden_size % kv_hidden_size == 0, "the KV heads must divide the query heads")
    require(min(sin.numel(), cos.numel()) >= len(input) * head_dim, "each token needs its angles")
    cos, sin = (each.reshape(-1, 1, head_dim)[: len(input)] for each in (cos, sin))

    def rotated(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        normed, _ = normalize(torch.unflatten(rows, 1, (-1, head_dim)), weight, eps)
        normed = (normed if bias is None else normed + bias).bfloat16()
        return rotate_halves(normed, cos, sin).flatten(1).to(input.dtype)

    query, key, value = input.split_with_sizes([q_hidden_size, kv_hidden_size, kv_hidden_size], 1)
    return rotated(query, q_weight, q_bias), rotated(key, k_weight, k_bias), value.clone()


def _shapes(input: Tensor, q_hidden_size: int, kv_hidden_size: int) -> tuple[Tensor, ...]:
    widths = (q_hidden_size, kv_hidden_size, kv_hidden_size)
    return tuple(input.new_empty(input.shape[0], width) for width in widths)


def define() -> Library:
    library, schema = Library("vllm", "FRAGMENT"), torch._C.parse_schema(_SCHEMA)
    name = library.define(_SCHEMA)
    library.impl(name, bind(schema, qkv_rmsnorm_rope, refuse_others=True), "CPU")
    library.impl(name, bind(schema, _shapes, refuse_others=False), "Meta")
    return library
