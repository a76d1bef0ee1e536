"""RMS norms."""

from __future__ import annotations

import torch
from torch import Tensor

from .contract import require, require_dtype, require_floats, require_shape
from .registry import emulates


def normalize(x: Tensor, gamma: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """The normed values and the reciprocal root mean square, both in float32."""
    require(0 < gamma.dim() <= x.dim(), "gamma must span the last dimensions of the input")
    require_shape(*x.shape[-gamma.dim() :], gamma=gamma)
    values = x.float().contiguous()
    rstd = (values.square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + epsilon).rsqrt()
    return values * rstd * gamma, rstd


@emulates("npu_rms_norm")
def rms_norm(input: Tensor, gamma: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    require_floats(input=input)
    require_dtype(input.dtype, torch.float32, gamma=gamma)
    normed, rstd = normalize(input, gamma, epsilon)
    return normed.to(input.dtype), rstd


def gemma_rms_norm(x: Tensor, gamma: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    require_floats(x=x, gamma=gamma)
    return rms_norm(x, 1 + gamma.float(), epsilon)


@emulates("npu_add_rms_norm")
def add_rms_norm(
    x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float
) -> tuple[Tensor, Tensor, Tensor]:
    return add_rms_norm_bias(x1, x2, gamma, None, epsilon)


def add_rms_norm_bias(
    x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor | None, epsilon: float
) -> tuple[Tensor, Tensor, Tensor]:
    require_floats(x1=x1, x2=x2, gamma=gamma, beta=beta)
    require_shape(*x1.shape, x2=x2)
    require_shape(*gamma.shape, beta=beta)
    total = (x1.float() + x2).contiguous()
    normed, rstd = normalize(total, gamma, epsilon)
    return (normed if beta is None else normed + beta).to(x1.dtype), rstd, total.to(x1.dtype)
