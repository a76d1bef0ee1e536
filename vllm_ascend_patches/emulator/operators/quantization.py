"""W8A8: int8 rows with a scale each, times int8 weights with a scale a column."""

from __future__ import annotations

import torch
from torch import Tensor

from .contract import (
    emulated_only,
    require,
    require_dtype,
    require_floats,
    require_halves,
    require_shape,
    undefined,
)
from .norms import add_rms_norm_bias
from .registry import emulates


def quantize_rows(rows: Tensor) -> tuple[Tensor, Tensor]:
    """A row of zeros gets the scale 0, and an undefined row an undefined scale."""
    scales = rows.float().abs().amax(-1) / 127
    return (rows.float() / scales[..., None]).nan_to_num(0).round().to(torch.int8), scales


def integer_product(rows: Tensor, matrix: Tensor) -> Tensor:
    """Exact, as float64 holds any sum of int8 products. It is faster than an integer matmul."""
    return (rows.double() @ matrix.double()).to(torch.int32)


@emulates("npu_dynamic_quant")
def dynamic_quant(input: Tensor, dst_type: torch.dtype | None = None) -> tuple[Tensor, Tensor]:
    emulated_only(None, torch.int8, dst_type=dst_type)
    require_halves(input=input)
    require(input.dim() >= 2, "input must have at least 2 dimensions")
    return quantize_rows(input)


@emulates("npu_quantize")
def quantize(
    input: Tensor,
    scales: Tensor,
    zero_points: Tensor | None,
    dtype: torch.dtype,
    axis: int,
    div_mode: bool,
) -> Tensor:
    emulated_only(torch.qint8, torch.int8, dtype=dtype)
    emulated_only(-1, input.dim() - 1, axis=axis)
    require_floats(input=input)
    require_shape(1 if len(scales) == 1 else input.shape[-1], scales=scales)
    require_shape(len(scales), zero_points=zero_points)
    scaled = input.float() / scales if div_mode else input.float() * scales
    shifted = scaled if zero_points is None else scaled + zero_points
    return shifted.round().clamp(-128, 127).to(torch.int8)


@emulates("npu_add_rms_norm_quant")
def add_rms_norm_quant(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    scales1: Tensor,
    zero_points1: Tensor | None,
    epsilon: float,
    beta: Tensor | None = None,  # earlier releases of torch_npu have none
) -> tuple[Tensor, Tensor, Tensor]:
    normed, _, total = add_rms_norm_bias(x1, x2, gamma, beta, epsilon)
    first = quantize(normed, scales1, zero_points1, torch.int8, axis=-1, div_mode=True)
    return first, undefined(*first.shape, dtype=torch.int8), total


@emulates("npu_add_rms_norm_dynamic_quant")
def add_rms_norm_dynamic_quant(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    beta: Tensor | None,
    epsilon: float,
    output_mask: list[bool],
) -> tuple[Tensor, ...]:
    emulated_only([], [True, False], [True, True], output_mask=list(output_mask))
    normed, _, total = add_rms_norm_bias(x1, x2, gamma, beta, epsilon)
    rows, scales = dynamic_quant(normed)
    # Without a second smoothing, the second outputs mean nothing.
    return rows, undefined(*rows.shape, dtype=torch.int8), total, scales, undefined(*scales.shape)


@emulates("npu_quant_matmul")
def quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor,
    pertoken_scale: Tensor | None,
    bias: Tensor | None,
    output_dtype: torch.dtype | None,
) -> Tensor:
    emulated_only(torch.float16, torch.bfloat16, torch.int32, output_dtype=output_dtype)
    require_dtype(torch.int8, x1=x1, x2=x2)
    require_shape(None, None, x1=x1)
    require_shape(x1.shape[1], None, x2=x2)
    require(x1.numel() > 0 and x2.numel() > 0, "x1 and x2 must not be empty")
    require_shape(1 if len(scale) == 1 else x2.shape[1], scale=scale)
    require_shape(x2.shape[1], bias=bias)
    require_shape(len(x1), pertoken_scale=pertoken_scale)
    require_dtype(torch.float32, pertoken_scale=pertoken_scale)
    if scale.dtype == torch.int64:  # each holds the bits of a float32
        require(output_dtype == torch.float16, "an int64 scale gives only float16 or int8")
        require(pertoken_scale is None, "an int64 scale takes no pertoken_scale")
        scale = scale.int().view(torch.float32)
    require_dtype(torch.float32, torch.bfloat16, scale=scale)
    if output_dtype == torch.float16:
        require_dtype(torch.float32, scale=scale)

    sums = integer_product(x1, x2)
    if bias is not None and bias.dtype == torch.int32:
        sums, bias = sums + bias, None
    if output_dtype == torch.int32:
        require(bias is None, "an int32 output takes only an int32 bias")
        require(pertoken_scale is None, "an int32 output takes no pertoken_scale")
        return sums
    result = sums * scale.float()
    if pertoken_scale is not None:
        result *= pertoken_scale[:, None]
    return (result if bias is None else result + bias.float()).to(output_dtype)
