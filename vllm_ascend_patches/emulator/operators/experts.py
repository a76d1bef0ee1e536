"""The experts' MLP."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from .contract import (
    FLOATS,
    NotEmulated,
    emulated_only,
    pad_undefined,
    require,
    require_dtype,
    require_floats,
    require_range,
    require_shape,
)
from .quantization import integer_product, quantize_rows
from .registry import emulates
from .waivers import Waiver, waive

_OUTPUT_FOR_SCALE = {torch.bfloat16: torch.bfloat16, torch.float32: torch.float16}


@emulates("npu_grouped_matmul")
def grouped_matmul(
    x: list[Tensor],
    weight: list[Tensor],
    scale: list[Tensor] | None,
    per_token_scale: list[Tensor] | None,
    group_list: Tensor | None,
    split_item: int | None,
    group_type: int | None,
    group_list_type: int | None,
    output_dtype: torch.dtype | None,
    bias: list[Tensor] | None = None,
) -> list[Tensor]:
    require(group_type is not None, "group_type must be given")
    emulated_only(0, group_type=group_type)
    emulated_only(2, 3, split_item=split_item)
    if len(x) != 1 or group_list is None:
        raise NotEmulated("only one x, with a group_list, is emulated")
    (rows,), matrices = x, _by_expert(2, weight=weight)
    sizes = _group_sizes(group_list, group_list_type or 0, len(matrices), len(rows))
    if rows.is_floating_point():
        # A call that has that scale never gets here: it is not emulated.
        require(matrices[0].is_floating_point(), "float rows on int8 weights need antiquant_scale")
        require_floats(x=rows, weight=matrices[0])
        require(output_dtype in (None, rows.dtype), "output_dtype must be that of x")
        require(not scale and not per_token_scale, "float rows take no scales")
        products = _products(rows, matrices, sizes)
        if bias:
            by_expert = torch.stack(list(_by_expert(1, bias=bias)))
            require_dtype(torch.float32, rows.dtype, bias=by_expert)
            require_shape(len(matrices), products.shape[1], bias=by_expert)
            products = products + by_expert.repeat_interleave(torch.tensor(sizes), 0)
        return [pad_undefined(products.to(rows.dtype), len(rows))]

    emulated_only(False, bias_for_int8_rows=bool(bias))
    sums = _products(rows, matrices, sizes)
    if not scale:
        require(output_dtype == torch.int32, "without a scale, output_dtype must be torch.int32")
        return [pad_undefined(sums, len(rows))]
    if not per_token_scale or len(per_token_scale) != 1:
        raise NotEmulated("a scale is emulated only with one per_token_scale")
    require(len(scale) == len(weight), "scale and weight must be lists of one length")
    scales = _by_expert(1, scale=scale)
    require_dtype(*_OUTPUT_FOR_SCALE, scale=scales[0])
    dtype = _OUTPUT_FOR_SCALE[scales[0].dtype]
    require(output_dtype == dtype, f"a {scales[0].dtype} scale needs output_dtype {dtype}")
    require_shape(len(rows), per_token_scale=per_token_scale[0])
    return [pad_undefined(_scaled(sums, scales, per_token_scale[0], sizes).to(dtype), len(rows))]


@emulates("npu_swiglu")
def swiglu(input: Tensor, dim: int) -> Tensor:
    require_floats(input=input)
    require(input.shape[dim] % 2 == 0, "the size of dim must be even")
    gate, up = input.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * up).to(input.dtype).contiguous()


@emulates("npu_dequant_swiglu_quant")
def dequant_swiglu_quant(
    x: Tensor,
    weight_scale: Tensor | None,
    activation_scale: Tensor | None,
    group_index: Tensor | None,
    activate_left: bool,
    quant_mode: int,
) -> tuple[Tensor, Tensor]:
    emulated_only(True, activate_left=activate_left)
    emulated_only(1, quant_mode=quant_mode)
    if x.dtype != torch.int32 or weight_scale is None or activation_scale is None:
        raise NotEmulated("only int32 rows, with both of their scales, are emulated")
    require_shape(None, None, x=x)
    require_shape(len(x), activation_scale=activation_scale)
    require_dtype(torch.float32, weight_scale=weight_scale)
    if group_index is None:
        sizes, weight_scale = [len(x)], weight_scale.reshape(1, -1)
    else:
        sizes = _group_sizes(group_index, 1, len(group_index), len(x), "group_index")
        require_range(1, 10496, half_width=x.shape[1] // 2)
        waive(Waiver.SWIGLU_WIDTH, x.shape[1] % 128 != 0)
    require_shape(len(sizes), x.shape[1], weight_scale=weight_scale)
    gate_up = _scaled(x[: sum(sizes)], weight_scale.unbind(), activation_scale, sizes)
    return _swiglu_quantized(gate_up, len(x))


@emulates("npu_grouped_matmul_swiglu_quant")
def grouped_matmul_swiglu_quant(
    x: Tensor, weight: Tensor, group_list: Tensor, weight_scale: Tensor, x_scale: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    require_shape(None, None, None, weight=weight)
    return swiglu_quant_of_lists(x, [weight], [weight_scale], x_scale, group_list)


def swiglu_quant_of_lists(
    x: Tensor, weight: list[Tensor], weight_scale: list[Tensor], x_scale: Tensor, group_list: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    matrices, scales = _by_expert(2, weight=weight), _by_expert(1, weight_scale=weight_scale)
    require_dtype(torch.int8, x=x)
    require_dtype(*FLOATS, weight_scale=scales[0])
    require_shape(len(x), x_scale=x_scale)
    sizes = _group_sizes(group_list, 0, len(matrices), len(x))
    gate_up = _scaled(_products(x, matrices, sizes), scales, x_scale, sizes)
    return *_swiglu_quantized(gate_up, len(x)), pad_undefined(x_scale[:0], len(x))


@emulates("npu_grouped_matmul_finalize_routing")
def grouped_matmul_finalize_routing(
    x: Tensor,
    w: Tensor,
    group_list: Tensor,
    scale: Tensor | None,
    pertoken_scale: Tensor | None,
    shared_input: Tensor | None,
    logit: Tensor | None,
    row_index: Tensor | None,
    output_bs: int | None,
) -> Tensor:
    if (
        scale is None
        or pertoken_scale is None
        or shared_input is None
        or logit is None
        or row_index is None
    ):
        raise NotEmulated("only a call with both scales, shared_input, logit and row_index is")
    require_dtype(torch.int8, x=x)
    require_dtype(torch.float32, scale=scale, logit=logit)
    require_dtype(torch.bfloat16, shared_input=shared_input)
    require_dtype(torch.int32, torch.int64, row_index=row_index)
    require_shape(None, None, None, w=w)
    require_range(1, 256, experts=len(w))
    require_shape(output_bs, w.shape[2], shared_input=shared_input)
    require_shape(len(x), pertoken_scale=pertoken_scale, logit=logit, row_index=row_index)
    waive(Waiver.FINALIZE_WIDTH, w.shape[2] < 256)
    sizes = _group_sizes(group_list, 1, len(w), len(x))
    rows = _scaled(_products(x, w.unbind(), sizes), scale.unbind(), pertoken_scale, sizes)
    tokens, weights = row_index[: len(rows)], logit[: len(rows), None]
    require_range(0, len(shared_input) - 1, row_index=tokens)
    return shared_input.float().index_add(0, tokens, rows * weights)


def _by_expert(dimensions: int, **argument: list[Tensor]) -> Sequence[Tensor]:
    """A list holds either one stacked tensor, or one tensor an expert."""
    ((name, tensors),) = argument.items()
    if len(tensors) == 1 and tensors[0].dim() == dimensions + 1:
        require(len(tensors[0]) <= 1024, "there may be at most 1024 experts")
        return tensors[0].unbind()
    require(1 <= len(tensors) <= 128, f"{name} must be a list of 1 to 128 tensors")
    for each in tensors:
        require_shape(*[None] * dimensions, **{name: each})
        require(
            (each.shape, each.dtype) == (tensors[0].shape, tensors[0].dtype),
            f"the tensors of {name} must have one shape and one dtype",
        )
    return tensors


def _group_sizes(
    groups: Tensor, group_list_type: int, experts: int, rows: int, name: str = "group_list"
) -> list[int]:
    require_dtype(torch.int64, **{name: groups})
    require_shape(experts, **{name: groups})
    require(group_list_type in (0, 1), "group_list_type must be 0 (ends) or 1 (counts)")
    require(groups >= 0, f"{name} must not be negative")
    if group_list_type == 1:
        waive(Waiver.ONE_GROUP, experts == 1)
    else:
        groups = groups.diff(prepend=groups.new_zeros(1))
        require(groups >= 0, f"{name} holds ends, which must not decrease")
    sizes: list[int] = groups.tolist()
    require(sum(sizes) <= rows, f"{name} covers {sum(sizes)} rows, but x has {rows}")
    waive(Waiver.SPARE_ROWS, sum(sizes) < rows)
    return sizes


def _products(rows: Tensor, matrices: Sequence[Tensor], sizes: list[int]) -> Tensor:
    """Of the rows that the groups cover: float32 for floats, and int32 for int8."""
    require_shape(None, None, x=rows)
    require_shape(rows.shape[1], None, weight=matrices[0])
    require(max(matrices[0].shape) < 65536, "inner sizes must be below 65536")
    groups = zip(torch.split(rows[: sum(sizes)], sizes), matrices)
    if rows.is_floating_point():
        return torch.cat([group.float() @ matrix.float() for group, matrix in groups])
    require_dtype(torch.int8, x=rows, weight=matrices[0])
    return torch.cat([integer_product(group, matrix) for group, matrix in groups])


def _scaled(sums: Tensor, scales: Sequence[Tensor], row_scales: Tensor, sizes: list[int]) -> Tensor:
    require(len(scales) == len(sizes), "there must be one row of scales an expert")
    require_shape(sums.shape[1], scale=scales[0])
    require_dtype(torch.float32, per_token_scale=row_scales)
    columns = torch.stack(list(scales)).float().repeat_interleave(torch.tensor(sizes), dim=0)
    return sums * columns * row_scales[: len(sums), None]


def _swiglu_quantized(gate_up: Tensor, total: int) -> tuple[Tensor, Tensor]:
    rows, scales = quantize_rows(swiglu(gate_up, -1))
    return pad_undefined(rows, total), pad_undefined(scales, total)
