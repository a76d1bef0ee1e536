"""Memory formats, prefetching, two matmuls and the sampler's filter."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from vllm_ascend_patches.plan.installation import has_cann

from ..memory import is_nz, set_nz
from .contract import (
    emulated_only,
    require,
    require_dtype,
    require_floats,
    require_halves,
    require_range,
    require_shape,
)
from .registry import emulates

_FORMAT_ND, _FORMAT_FRACTAL_NZ = 2, 29


@emulates("npu_format_cast")
def format_cast(input: Tensor, acl_format: int) -> Tensor:
    """A format changes how a device stores values, and not the values."""
    if acl_format == _FORMAT_ND and input.is_contiguous() and not is_nz(input):
        return input.detach()  # as torch_npu; upstream aligns a KV cache before it casts it
    return format_cast_in_place(input.clone(memory_format=torch.contiguous_format), acl_format)


@emulates("npu_format_cast_.acl_format")
def format_cast_in_place(input: Tensor, acl_format: int) -> Tensor:
    emulated_only(_FORMAT_ND, _FORMAT_FRACTAL_NZ, acl_format=acl_format)
    return set_nz(input, acl_format == _FORMAT_FRACTAL_NZ)


@emulates("npu_prefetch")
def prefetch(input: Tensor, dependency: Tensor | None, max_size: int, offset: int) -> None:
    """It only warms a device's cache."""
    require(max_size > 0, "max_size must be positive")
    require_range(0, input.nbytes - 1, offset=offset)


@emulates("_npu_matmul_add_fp32")
def matmul_add_fp32(x: Tensor, weight: Tensor, C: Tensor) -> None:
    require_halves(x=x, weight=weight)
    require_dtype(torch.float32, C=C)
    require_shape(None, None, x=x)
    require_shape(len(x), None, weight=weight)
    require_shape(x.shape[1], weight.shape[1], C=C)
    C.addmm_(x.float().T, weight.float())


@emulates("npu_transpose_batchmatmul")
def transpose_batchmatmul(input: Tensor, weight: Tensor, perm_y: list[int] | None) -> Tensor:
    """From [batch, M, K] and [batch, K, N] to [M, batch, N]."""
    emulated_only([1, 0, 2], perm_y=perm_y)
    require_floats(input=input, weight=weight)
    require_shape(None, None, None, input=input)
    require_shape(len(input), input.shape[2], None, weight=weight)
    return (input.float() @ weight.float()).transpose(0, 1).to(input.dtype).contiguous()


@emulates("npu_top_k_top_p")
def top_k_top_p(logits: Tensor, p: Tensor | None, k: Tensor | None) -> Tensor:
    require(p is not None or k is not None, "p or k must be given")
    require_floats(logits=logits, p=p)
    require_dtype(torch.int32, k=k)
    require_shape(None, None, logits=logits)
    require_shape(len(logits), p=p, k=k)
    if k is not None and not has_cann("9.0"):  # its manual has dropped this limit
        require_range(1, 1024, k=k)
    return filter_logits(logits, p, k)


def filter_logits(logits: Tensor, p: Tensor | None, k: Tensor | None) -> Tensor:
    ascending, order = logits.float().sort(dim=-1, stable=True)
    if k is not None:
        vocabulary = logits.shape[1]
        require_range(1, vocabulary, k=k)
        lowest_kept = ascending.gather(1, vocabulary - k.long()[:, None])
        ascending.masked_fill_(ascending < lowest_kept, -math.inf)
    if p is not None:
        require_range(0, 1, p=p)
        unlikely = ascending.softmax(-1).cumsum(-1) <= 1 - p.float()[:, None]
        ascending[:, :-1].masked_fill_(unlikely[:, :-1], -math.inf)
    return torch.empty_like(ascending).scatter_(1, order, ascending).to(logits.dtype)
