"""The experts' SwiGLU MLP in dynamic W8A8."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
import torch_npu
from torch import Tensor

from .types import Counts, Groups, Int8Experts, Rows

_LONGEST_LIST = 128
_FUSED_WIDTHS = range(64, 10496 + 1, 64)  # what npu_dequant_swiglu_quant takes with groups


def quantize(values: Tensor) -> Rows:
    return Rows(*torch_npu.npu_dynamic_quant(values))


def expert_mlp(rows: Rows, groups: Groups, experts: Int8Experts) -> Tensor:
    """`rows` are sorted by slot. Those past the last group are undefined, going in and out."""
    lengths = [len(groups.values), *map(len, experts)]
    if len(set(lengths)) > 1 or lengths[0] > _LONGEST_LIST:
        raise ValueError(
            f"Groups, weights and scales must have one length of at most {_LONGEST_LIST}, "
            f"not {lengths}"
        )
    dtype = experts.down_scales[0].dtype
    if not len(rows.values):  # no operator is documented for empty input
        return rows.values.to(dtype)
    if rows.scales is None:
        rows = quantize(rows.values)

    scales = torch.stack(list(experts.gate_up_scales))
    if len(experts.down[0]) in _FUSED_WIDTHS:
        inner = torch_npu.npu_dequant_swiglu_quant(
            x=_matmul(rows, groups, experts.gate_up, split_item=3, output_dtype=torch.int32),
            weight_scale=scales.float(),
            activation_scale=rows.scales,
            group_index=groups.counts().values,
            activate_left=True,
            quant_mode=1,  # dynamic
        )
    else:
        gate_up = _scaled_matmul(rows, groups, experts.gate_up, scales.to(dtype).unbind())
        inner = torch_npu.npu_dynamic_quant(torch_npu.npu_swiglu(gate_up))
    return _scaled_matmul(Rows(*inner), groups, experts.down, experts.down_scales)


def _scaled_matmul(
    rows: Rows, groups: Groups, weights: Sequence[Tensor], scales: Sequence[Tensor]
) -> Tensor:
    return _matmul(
        rows,
        groups,
        weights,
        scale=list(scales),
        per_token_scale=[rows.scales],
        split_item=2,
        output_dtype=scales[0].dtype,
    )


def _matmul(rows: Rows, groups: Groups, weights: Sequence[Tensor], **options: Any) -> Tensor:
    # A list of one count is not allowed, but that count is also its group's end.
    as_counts = isinstance(groups, Counts) and len(weights) > 1
    products: list[Tensor] = torch_npu.npu_grouped_matmul(
        x=[rows.values],
        weight=list(weights),
        group_list=groups.values,
        group_list_type=int(as_counts),
        group_type=0,
        **options,
    )
    return products[0]
