"""vllm-ascend's kernels for a whole MoE layer: dispatch, both matrices and combine."""

from __future__ import annotations

from typing import Any, NamedTuple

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
from .experts import grouped_matmul, swiglu, swiglu_quant_of_lists
from .mc2 import exchange
from .quantization import quantize_rows
from .registry import Function
from .sorting import sort_by_local_expert, sort_slots, weighted_sum
from .waivers import Waiver, waive

_SCHEMA = (
    "dispatch_ffn_combine(Tensor x, {0} weight1, {0} weight2, Tensor expert_idx, {0} scale1, "
    "{0} scale2, {1}Tensor probs, str group, int max_output_size, Tensor! out{2}) -> {3}"
)
_BIASES = "Tensor[] bias1, Tensor[] bias2, "
_COUNTS = ", Tensor! expert_token_nums"
_MASK_AND_LIMIT = ", Tensor? x_active_mask=None, float swiglu_limit=1000000.0"
_SCALE_FOR = {torch.float16: torch.float32, torch.bfloat16: torch.bfloat16}
DECODE_SCHEMA = (
    "dispatch_gmm_combine_decode(Tensor x, Tensor expert_ids, Tensor[] gmm1_permuted_weight, "
    "Tensor[] gmm1_permuted_weight_scale, Tensor[] gmm2_weight, Tensor[] gmm2_weight_scale, "
    "Tensor expert_scales, Tensor? expert_smooth_scales=None, Tensor? x_active_mask=None, "
    "str group_ep='', int ep_rank_size=0, int ep_rank_id=0, int moe_expert_num=0, "
    "int shared_expert_num=1, int shared_expert_rank_num=0, int quant_mode=0, int global_bs=0) "
    "-> (Tensor, Tensor)"
)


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
    require_halves(out=out)
    require_shape(None, x.shape[-1], None, weight1=weight1)
    require_shape(*x.shape, out=out)
    # From 0.23.0 on it has a kernel for float experts, which reads no scales.
    emulated_only(torch.int8, *[x.dtype] * is_release(">=0.23"), weights=weight1.dtype)
    if not weight1.is_floating_point():
        scale1, scale2 = _unpacked(scale1, weight1), _unpacked(scale2, weight2)
    weights = _Experts(weight1, scale1, weight2, scale2)
    result, counts = _layer(operator, x, expert_idx, probs, weights, group, torch.float16)
    require(int(counts.sum()) <= max_output_size, "more rows arrive than max_output_size")
    if expert_token_nums is not None:
        expert_token_nums.view(-1).copy_(counts)
    return out.copy_(result)


def dispatch_gmm_combine_decode(
    operator: str,
    x: Tensor,
    expert_ids: Tensor,
    gmm1_permuted_weight: list[Tensor],
    gmm1_permuted_weight_scale: list[Tensor],
    gmm2_weight: list[Tensor],
    gmm2_weight_scale: list[Tensor],
    expert_scales: Tensor,
    group_ep: str,
    ep_rank_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    global_bs: int,
) -> tuple[Tensor, Tensor]:
    """In spite of its name, the first matrix is in the usual order, as in upstream's own test."""
    lists = gmm1_permuted_weight, gmm1_permuted_weight_scale, gmm2_weight, gmm2_weight_scale
    weights, ranks = _Experts(*map(_stacked, lists)), collectives.group_named(group_ep)
    emulated_only(torch.int8, weights=weights.first.dtype)
    require((ep_rank_size, ep_rank_id) == (ranks.size(), ranks.rank()), "group_ep has other ranks")
    require(len(weights.first) * ep_rank_size == moe_expert_num, "each rank needs its share")
    require_range(1, 256, tokens=len(x))
    require_range(1, 512, moe_expert_num=moe_expert_num)
    require_range(1, 24, experts_per_rank=len(weights.first))
    require_range(1, 12, experts_per_token=expert_ids.shape[1])
    require(
        not global_bs or (not global_bs % ep_rank_size and global_bs >= len(x) * ep_rank_size),
        "global_bs must be 0, or the most tokens on any rank times ep_rank_size",
    )
    hidden, both = weights.first.shape[1:]
    require(hidden <= 7168 and both <= 6144, "the first matrix may be at most 7168 x 6144")
    waive(Waiver.FUSED_DECODE_WIDTHS, hidden < 512 or both < 1024)
    result, counts = _layer(operator, x, expert_ids, expert_scales, weights, group_ep, x.dtype)
    return result.to(x.dtype), counts


class _Experts(NamedTuple):
    first: Tensor
    first_scale: Tensor
    second: Tensor
    second_scale: Tensor


def _layer(
    operator: str,
    x: Tensor,
    ids: Tensor,
    probs: Tensor,
    weights: _Experts,
    group: str,
    row_type: torch.dtype,
) -> tuple[Tensor, Tensor]:
    """The whole layer, and the rows of each local expert. The experts lie in rank order."""
    ranks, first, second = collectives.group_named(group), weights.first, weights.second
    require_halves(x=x)
    require_dtype(torch.int32, expert_idx=ids)
    require_dtype(torch.float32, probs=probs)
    require_shape(None, None, x=x)
    require_shape(len(x), None, expert_idx=ids)
    require_shape(*ids.shape, probs=probs)
    require_shape(None, x.shape[1], None, weight1=first)
    require_shape(len(first), first.shape[2] // 2, x.shape[1], weight2=second)
    experts = len(first) * ranks.size()
    require_range(0, experts - 1, expert_idx=ids)

    slots, places = sort_slots(ids)
    sent = torch.bincount(ids.flatten(), minlength=experts).view(ranks.size(), -1)
    received = torch.empty_like(sent)
    with collectives.fused(operator, ranks):
        dist.all_to_all_single(received, sent, group=ranks)
        arrived = exchange(x[slots // ids.shape[1]], sent, received, ranks)
        order, arrival_places = sort_by_local_expert(received)
        rows = _mlp(arrived[order], weights, received.sum(0).cumsum(0), row_type)
        rows = exchange(rows[arrival_places], received, sent, ranks)
    return weighted_sum(rows[places.view_as(ids)].float(), probs), received.sum(0)


def _mlp(rows: Tensor, weights: _Experts, ends: Tensor, row_type: torch.dtype) -> Tensor:
    """`row_type` is that of W8A8's results."""
    first, second = [weights.first], [weights.second]
    if weights.first.is_floating_point():
        (rows,) = grouped_matmul([rows], first, None, None, ends, 2, 0, 0, None)
        return grouped_matmul([swiglu(rows, -1)], second, None, None, ends, 2, 0, 0, None)[0]
    rows, scales = quantize_rows(rows)
    rows, scales, _ = swiglu_quant_of_lists(
        rows, first, [weights.first_scale.float()], scales, ends
    )
    second_scale = [weights.second_scale.to(_SCALE_FOR[row_type])]
    return grouped_matmul([rows], second, second_scale, [scales], ends, 2, 0, 0, row_type)[0]


def _stacked(tensors: list[Tensor]) -> Tensor:
    """A list holds one stack or, under dynamic EPLB, one tensor an expert."""
    return tensors[0] if len(tensors) == 1 else torch.stack(tensors)


def _of_lists(operator: str, **call: Any) -> Tensor:
    for name in ("weight1", "weight2", "scale1", "scale2"):
        call[name] = _stacked(call[name])
    return _dispatch_ffn_combine(operator, **call)


def _with_counts(operator: str, **call: Any) -> tuple[Tensor, Tensor]:
    biases = [*call.pop("bias1", ()), *call.pop("bias2", ())]
    emulated_only(False, biases=any(each.numel() for each in biases))
    emulated_only(0, 1_000_000, swiglu_limit=call.pop("swiglu_limit", 0))
    is_active = call.pop("x_active_mask", None)
    out = _of_lists(operator, **call)
    if is_active is not None and not call["weight1"][0].is_floating_point():
        out[~is_active] = torch.nan  # the device does not write these rows
    return out, call["expert_token_nums"]


def _unpacked(scale: Tensor, weight: Tensor) -> Tensor:
    """Each int64 holds the bits of a float32."""
    require_dtype(torch.int64, scale=scale)
    require(scale.numel() == len(weight) * weight.shape[2], "there must be one scale a column")
    return scale.int().view(torch.float32).reshape(len(weight), -1)
