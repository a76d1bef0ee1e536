"""vllm-ascend's kernel for a whole MoE layer: dispatch, both matrices and combine."""

from __future__ import annotations

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from vllm_ascend_patches.plan.installation import is_release

from .. import collectives
from .contract import (
    emulated_only,
    require,
    require_dtype,
    require_halves,
    require_range,
    require_shape,
)
from .experts import grouped_matmul, swiglu_quant_of_lists
from .mc2 import exchange
from .quantization import quantize_rows
from .registry import Function
from .sorting import sort_by_local_expert, sort_slots, weighted_sum

_SCHEMA = (
    "dispatch_ffn_combine(Tensor x, {0} weight1, {0} weight2, Tensor expert_idx, {0} scale1, "
    "{0} scale2, {1}Tensor probs, str group, int max_output_size, Tensor! out{2}) -> {3}"
)
_BIASES = "Tensor[] bias1, Tensor[] bias2, "
_COUNTS = ", Tensor! expert_token_nums"
_MASK_AND_LIMIT = ", Tensor? x_active_mask=None, float swiglu_limit=1000000.0"


def kernel() -> dict[str, Function]:
    """By its schema in the installed release."""
    if is_release("<0.13"):
        return {_SCHEMA.format("Tensor", "", "", "Tensor"): _dispatch_ffn_combine}
    if is_release("<0.18"):
        return {_SCHEMA.format("Tensor[]", "", "", "Tensor"): _of_lists}
    biases, last = ("", "") if is_release("<0.23") else (_BIASES, _MASK_AND_LIMIT)
    return {_SCHEMA.format("Tensor[]", biases, _COUNTS + last, "(Tensor, Tensor)"): _with_counts}


def _dispatch_ffn_combine(
    operator: str,
    x: Tensor,
    weight1: Tensor,
    weight2: Tensor,
    expert_idx: Tensor,
    scale1: Tensor,
    scale2: Tensor,
    probs: Tensor,
    group: str,
    max_output_size: int,
    out: Tensor,
    expert_token_nums: Tensor | None = None,
) -> Tensor:
    """The whole W8A8 layer. Expert p lives on rank p // len(weight1)."""
    ranks = collectives.group_named(group)
    emulated_only(torch.int8, weights=weight1.dtype)
    require_halves(x=x, out=out)
    require_dtype(torch.int32, expert_idx=expert_idx)
    require_dtype(torch.float32, probs=probs)
    require_shape(None, None, x=x)
    require_shape(*x.shape, out=out)
    require_shape(len(x), None, expert_idx=expert_idx)
    require_shape(*expert_idx.shape, probs=probs)
    require_shape(None, x.shape[1], None, weight1=weight1)
    require_shape(len(weight1), weight1.shape[2] // 2, x.shape[1], weight2=weight2)
    experts = len(weight1) * ranks.size()
    require_range(0, experts - 1, expert_idx=expert_idx)

    slots, places = sort_slots(expert_idx)
    sent = torch.bincount(expert_idx.flatten(), minlength=experts).view(ranks.size(), -1)
    received = torch.empty_like(sent)
    with collectives.fused(operator, ranks):
        dist.all_to_all_single(received, sent, group=ranks)
        arrived = exchange(x[slots // expert_idx.shape[1]], sent, received, ranks)
        order, arrival_places = sort_by_local_expert(received)
        rows, scales = quantize_rows(arrived[order])
        ends = received.sum(0).cumsum(0)
        if expert_token_nums is not None:
            expert_token_nums.view(-1).copy_(received.sum(0))
        first, second = _unpacked(scale1, weight1), _unpacked(scale2, weight2)
        rows, scales, _ = swiglu_quant_of_lists(rows, [weight1], [first], scales, ends)
        (rows,) = grouped_matmul(
            [rows], [weight2], [second], [scales], ends, 2, 0, 0, torch.float16
        )
        rows = exchange(rows[arrival_places], received, sent, ranks)
    require(len(arrived) <= max_output_size, "more rows arrive than max_output_size")
    return out.copy_(weighted_sum(rows[places.view_as(expert_idx)].float(), probs))


def _of_lists(operator: str, **call: Any) -> Tensor:
    """A list holds one stack or, under dynamic EPLB, one tensor an expert."""
    for name in ("weight1", "weight2", "scale1", "scale2"):
        call[name] = call[name][0] if len(call[name]) == 1 else torch.stack(call[name])
    return _dispatch_ffn_combine(operator, **call)


def _with_counts(operator: str, **call: Any) -> tuple[Tensor, Tensor]:
    biases = [*call.pop("bias1", ()), *call.pop("bias2", ())]
    emulated_only(False, biases=any(each.numel() for each in biases))
    emulated_only(0, 1_000_000, swiglu_limit=call.pop("swiglu_limit", 0))
    is_active = call.pop("x_active_mask", None)
    out = _of_lists(operator, **call)
    if is_active is not None:
        out[~is_active] = torch.nan  # the device does not write these rows
    return out, call["expert_token_nums"]


def _unpacked(scale: Tensor, weight: Tensor) -> Tensor:
    """Each int64 holds the bits of a float32."""
    require_dtype(torch.int64, scale=scale)
    require(scale.numel() == len(weight) * weight.shape[2], "there must be one scale a column")
    return scale.int().view(torch.float32).reshape(len(weight), -1)
