"""The experts' MLP."""

from __future__ import annotations

import torch
from torch import Tensor

from .contract import (
    NotEmulated,
    emulated_only,
    require,
    require_dtype,
    require_floats,
    require_shape,
    undefined,
)
from .registry import emulates
from .waivers import Waiver, waive


@emulates("npu_grouped_matmul")
def grouped_matmul(
    x: list[Tensor],
    weight: list[Tensor],
    group_list: Tensor | None,
    split_item: int | None,
    group_type: int | None,
    group_list_type: int | None,
    output_dtype: torch.dtype | None,
) -> list[Tensor]:
    require(group_type is not None, "group_type must be given")
    emulated_only(0, group_type=group_type)
    emulated_only(2, 3, split_item=split_item)
    if len(x) != 1 or len(weight) != 1 or group_list is None:
        raise NotEmulated("only one x and one stacked weight, with a group_list, are emulated")
    (rows,), (matrices,) = x, weight
    if not matrices.is_floating_point():
        raise NotEmulated("quantized weights are not emulated")
    require_floats(x=rows, weight=matrices)
    require(output_dtype in (None, rows.dtype), "output_dtype must be that of x")
    require_shape(None, None, x=rows)
    require_shape(None, rows.shape[1], None, weight=matrices)
    require(len(matrices) <= 1024, "there may be at most 1024 experts")
    require(max(matrices.shape[1:]) < 65536, "inner sizes must be below 65536")
    require_shape(len(matrices), group_list=group_list)
    ends = _group_ends(group_list, group_list_type or 0)
    require(ends[-1] <= len(rows), f"group_list covers {ends[-1]} rows, but x has {len(rows)}")
    waive(Waiver.SPARE_ROWS, ends[-1] < len(rows))

    result = undefined(len(rows), matrices.shape[2], dtype=rows.dtype)
    for expert, (start, end) in enumerate(zip([0, *ends], ends)):
        if start < end:
            result[start:end] = rows[start:end].float() @ matrices[expert].float()
    return [result]


def _group_ends(group_list: Tensor, group_list_type: int) -> list[int]:
    require_dtype(torch.int64, group_list=group_list)
    require(group_list_type in (0, 1), "group_list_type must be 0 (ends) or 1 (counts)")
    require(group_list >= 0, "group_list must not be negative")
    if group_list_type == 1:
        waive(Waiver.ONE_GROUP, len(group_list) == 1)
        return group_list.cumsum(0).tolist()
    require(group_list[:-1] <= group_list[1:], "group_list holds ends, which must not decrease")
    return group_list.tolist()


@emulates("npu_swiglu")
def swiglu(input: Tensor, dim: int) -> Tensor:
    require_floats(input=input)
    require(input.shape[dim] % 2 == 0, "the size of dim must be even")
    gate, up = input.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * up).to(input.dtype).contiguous()
