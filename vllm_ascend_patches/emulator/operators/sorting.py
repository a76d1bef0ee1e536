"""Sorting rows by expert, and back. Every sort is stable.

A slot is one of a token's K choices. Of T tokens, slot (t, k) has the token-major number t * K + k
and the k-major number k * T + t.
"""

from __future__ import annotations

import torch
from torch import Tensor

from vllm_ascend_patches.plan.installation import has_cann

from .contract import (
    FLOATS,
    emulated_only,
    pad_undefined,
    require,
    require_dtype,
    require_floats,
    require_range,
    require_shape,
    undefined,
)
from .quantization import quantize_rows
from .registry import emulates
from .waivers import Waiver, waive


def sort_slots(ids: Tensor, active: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The active token-major slots in order of expert, and each slot's place there, or -1."""
    slots = ids.flatten().argsort(stable=True)
    if active is not None:
        slots = slots[active.flatten()[slots]]
    places = torch.full((ids.numel(),), -1, dtype=torch.int32)
    places[slots] = torch.arange(len(slots), dtype=torch.int32)
    return slots, places


def sort_by_local_expert(received: Tensor) -> tuple[Tensor, Tensor]:
    """`sort_slots` for rows that arrive by rank, and within a rank by expert."""
    ranks, local_experts = received.shape
    experts = torch.arange(local_experts).repeat(ranks)
    return sort_slots(experts.repeat_interleave(received.flatten()))


def weighted_sum(rows: Tensor, weights: Tensor) -> Tensor:
    """[T, K, H] and [T, K] to [T, H]. A weight of 0 does not hide a NaN."""
    return (rows.float() * weights.float()[..., None]).sum(1).to(rows.dtype)


@emulates("npu_moe_init_routing")
def init_routing(
    x: Tensor, row_idx: Tensor, expert_idx: Tensor, active_num: int
) -> tuple[Tensor, Tensor, Tensor]:
    require_floats(x=x)
    require_dtype(torch.int32, row_idx=row_idx, expert_idx=expert_idx)
    require_shape(None, None, x=x)
    require_shape(len(x), None, expert_idx=expert_idx)
    require_shape(*expert_idx.shape, row_idx=row_idx)
    require(active_num >= 0, "active_num must not be negative")
    numbers = row_idx.flatten()
    require(numbers.sort().values == torch.arange(len(numbers)), "row_idx must number every slot")
    slots, places = sort_slots(expert_idx)
    row_of_number = torch.empty_like(places)
    row_of_number[numbers] = places
    kept = slots[: min(len(x), active_num) * expert_idx.shape[1]]
    return x[numbers[kept] % len(x)], row_of_number, expert_idx.flatten()[slots]


@emulates("npu_moe_compute_expert_tokens")
def compute_expert_tokens(sorted_expert_for_source_row: Tensor, num_expert: int) -> Tensor:
    ids = sorted_expert_for_source_row
    require_dtype(torch.int32, sorted_expert_for_source_row=ids)
    require_shape(None, sorted_expert_for_source_row=ids)
    require(ids[:-1] <= ids[1:], "the expert ids must be sorted")
    experts = torch.arange(num_expert, dtype=torch.int32)
    return torch.searchsorted(ids.contiguous(), experts, right=True, out_int32=True)


@emulates("npu_moe_finalize_routing")
def finalize_routing(
    expanded_permuted_rows: Tensor,
    scales: Tensor | None,
    expanded_src_to_dst_row: Tensor,
    export_for_source_row: Tensor | None,
    drop_pad_mode: int | None,
) -> Tensor:
    rows, places = expanded_permuted_rows, expanded_src_to_dst_row
    emulated_only(None, 0, 2, drop_pad_mode=drop_pad_mode)
    require_floats(expanded_permuted_rows=rows, scales=scales)
    require_dtype(
        torch.int32, expanded_src_to_dst_row=places, export_for_source_row=export_for_source_row
    )
    require_shape(None, None, expanded_permuted_rows=rows, scales=scales)
    weights = torch.ones(len(places), 1) if scales is None else scales
    tokens, k = weights.shape
    require_shape(tokens * k, expanded_src_to_dst_row=places)
    require_shape(tokens, k, export_for_source_row=export_for_source_row)  # it only selects a bias
    require_range(0, len(rows) - 1, expanded_src_to_dst_row=places)
    by_token = places.reshape(tokens, k) if drop_pad_mode == 2 else places.reshape(k, tokens).T
    return weighted_sum(rows[by_token], weights)


def takes_older_kernel(x: Tensor, experts: int, active: list[int], quant_mode: int) -> bool:
    """For Qwen3-30B-A3B's shape torch_npu does. It counts in int32, and sorts no scales."""
    return (x.shape[1], experts, *active, quant_mode) == (2048, 128, 0, 128, -1) and has_cann("8.3")


@emulates("npu_moe_init_routing_v2")
def init_routing_v2(
    operator: str,
    x: Tensor,
    expert_idx: Tensor,
    scale: Tensor | None,
    active_num: int,
    expert_capacity: int,  # documented as unused when nothing is dropped
    expert_num: int,
    expert_tokens_num_type: int,
    expert_tokens_num_flag: bool,
    quant_mode: int,
    active_expert_range: list[int],
    row_idx_type: int,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    require(quant_mode in (-1, 1), "quant_mode must be -1 or 1")
    require(expert_tokens_num_type in (1, 2), "expert_tokens_num_type must be 1 or 2")
    require(expert_tokens_num_flag, "expert_tokens_num_flag must be True")
    require_range(0, 1, row_idx_type=row_idx_type)
    emulated_only(1, expert_tokens_num_type=expert_tokens_num_type)
    if quant_mode == 1:
        emulated_only(False, smoothing=scale is not None)
        require_floats(x=x)
    require_dtype(*FLOATS, torch.int8, x=x)
    require_dtype(torch.float32, scale=scale)
    require_shape(len(x), scale=scale)
    require_dtype(torch.int32, expert_idx=expert_idx)
    require_shape(None, None, x=x)
    require_shape(len(x), None, expert_idx=expert_idx)
    require(active_num == expert_idx.numel(), "active_num must be tokens times experts per token")
    require_range(0, 10240, expert_num=expert_num)
    require(len(active_expert_range) == 2, "active_expert_range must be [start, end]")
    start, end = active_expert_range
    require(0 <= start < end <= expert_num, "active_expert_range must lie within expert_num")

    active = (expert_idx >= start) & (expert_idx < end)
    slots, places = sort_slots(expert_idx, active)
    if quant_mode == 1:
        x, scale = quantize_rows(x)
    tokens = slots // expert_idx.shape[1]
    scales = undefined(0) if scale is None else scale[tokens]
    counts = torch.bincount(expert_idx.flatten()[slots] - start, minlength=end - start)
    is_torch_npus = operator.endswith("_v2")  # vllm-ascend has a copy of the newer kernel
    if is_torch_npus and takes_older_kernel(x, expert_num, active_expert_range, quant_mode):
        emulated_only(0, row_idx_type=row_idx_type)
        unwritten = undefined(expert_num, dtype=torch.int32)
        return pad_undefined(x[tokens], active_num), places, counts.int(), unwritten
    if row_idx_type == 1:
        waive(Waiver.INACTIVE_SLOTS, len(slots) < active_num)
        places = torch.cat([slots, sort_slots(expert_idx, ~active)[0]]).int()
    return pad_undefined(x[tokens], active_num), places, counts, pad_undefined(scales, active_num)


@emulates("npu_moe_init_routing_quant")
def init_routing_quant(
    x: Tensor,
    expert_idx: Tensor,
    active_num: int,
    expert_num: int,
    expert_tokens_num_mode: int,
    quant_mode: int,
) -> tuple[Tensor, ...]:
    """The sort of the operator above, over all experts, with each row in int8."""
    emulated_only(0, active_num=active_num)  # no limit
    emulated_only(2, expert_tokens_num_mode=expert_tokens_num_mode)  # counts
    emulated_only(1, quant_mode=quant_mode)  # dynamic
    require_floats(x=x)
    require_dtype(torch.int32, expert_idx=expert_idx)
    require_shape(None, None, x=x)
    require_shape(len(x), None, expert_idx=expert_idx)
    require_range(0, expert_num - 1, expert_idx=expert_idx)
    slots, places = sort_slots(expert_idx, torch.ones_like(expert_idx, dtype=torch.bool))
    rows, scales = quantize_rows(x[slots // expert_idx.shape[1]])
    counts = torch.bincount(expert_idx.flatten(), minlength=expert_num).int()
    return rows, places, counts, undefined(expert_num, dtype=torch.int32), scales


@emulates("npu_moe_re_routing")
def re_routing(
    tokens: Tensor, expert_token_num_per_rank: Tensor, per_token_scales: Tensor | None
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    table = expert_token_num_per_rank
    require_dtype(*FLOATS, torch.int8, tokens=tokens)
    require_dtype(torch.int32, torch.int64, expert_token_num_per_rank=table)
    require_dtype(torch.float32, per_token_scales=per_token_scales)
    require_shape(None, None, tokens=tokens, expert_token_num_per_rank=table)
    require_shape(len(tokens), per_token_scales=per_token_scales)
    require_range(1, 16383, hidden_size=tokens.shape[1])
    require((table >= 0) & (table.sum() == len(tokens)), "the counts must add up to the rows")
    waive(Waiver.FLOAT32, tokens.dtype == torch.float32)
    waive(Waiver.EMPTY_SHARE, not table.all())
    order, _ = sort_by_local_expert(table)
    scales = undefined(len(tokens)) if per_token_scales is None else per_token_scales[order]
    return tokens[order], scales, order.int(), table.sum(0).to(table.dtype)


@emulates("npu_moe_token_permute")
def token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None, padded_mode: bool
) -> tuple[Tensor, Tensor]:
    require(not padded_mode, "padded_mode must be False")
    require_dtype(*FLOATS, torch.int8, tokens=tokens)
    require_dtype(torch.int32, torch.int64, indices=indices)
    require_shape(None, None, tokens=tokens)
    ids = indices[:, None] if indices.dim() == 1 else indices
    require_shape(len(tokens), None, indices=ids)
    require(ids.shape[1] <= 512, "a token may have at most 512 experts")
    require_range(0, 2**24 - 2, indices=ids)
    waive(
        Waiver.PERMUTE_TYPES,
        (tokens.dtype, indices.dtype, indices.dim()) != (torch.bfloat16, torch.int64, 2),
    )
    slots, places = sort_slots(ids)
    return tokens[slots[: num_out_tokens or None] // ids.shape[1]], places


@emulates("npu_moe_token_unpermute")
def token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None,
    padded_mode: bool,
    restore_shape: list[int] | None,  # documented as used in padded mode only
) -> Tensor:
    require(not padded_mode, "padded_mode must be False")
    require_dtype(*FLOATS, permuted_tokens=permuted_tokens, probs=probs)
    require_dtype(torch.int32, torch.int64, sorted_indices=sorted_indices)
    require_shape(None, None, permuted_tokens=permuted_tokens, probs=probs)
    weights = permuted_tokens.new_ones(len(sorted_indices), 1) if probs is None else probs
    require_shape(weights.numel(), sorted_indices=sorted_indices)
    require_range(-1, len(permuted_tokens) - 1, sorted_indices=sorted_indices)
    waive(
        Waiver.PERMUTE_TYPES,
        {permuted_tokens.dtype, weights.dtype} != {torch.bfloat16}
        or sorted_indices.dtype != torch.int64,
    )
    places = sorted_indices.reshape(weights.shape)
    rows = pad_undefined(permuted_tokens, len(permuted_tokens) + 1)[places]  # row -1 is undefined
    # vllm-ascend marks a choice that is on another rank with -1, and later with abs(-1).
    absent = (places.abs() == 1) & (weights == 0) & rows.isnan().any(-1)
    waive(Waiver.UNPERMUTE_ABSENT_ROW, bool(absent.any()))
    return weighted_sum(rows.masked_fill_(absent[..., None], 0), weights)
