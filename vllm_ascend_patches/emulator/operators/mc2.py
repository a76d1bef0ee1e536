"""MC2: sending rows to the ranks of their experts and back, by all-to-alls."""

from __future__ import annotations

import os
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor

from vllm_ascend_patches.plan.installation import has_cann, is_release

from .. import collectives, launch
from .contract import (
    emulated_only,
    pad_undefined,
    require,
    require_dtype,
    require_halves,
    require_range,
    require_shape,
    undefined,
)
from .quantization import quantize_rows
from .registry import emulates
from .sorting import sort_by_local_expert, sort_slots, weighted_sum
from .waivers import Waiver, waive

Dispatched = tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]

# What dispatch hands to combine has no documented meaning. Scrambled, it is of no use to a caller
# who reads it, and combine notices one who makes it up. Only for v1 on A2 do the vendor's tests
# give the values.
_SCRAMBLE = 0x5A5A5A5A


@dataclass(frozen=True)
class Layout:
    """The sizes that follow from the arguments which dispatch and combine share."""

    v2: bool
    tokens: int
    k: int
    ranks: int
    experts: int
    global_bs: int

    @classmethod
    def of(cls, operator: str, ids: Tensor, ranks: int, experts: int, global_bs: int) -> Layout:
        return cls(operator.endswith("_v2"), ids.shape[0], ids.shape[1], ranks, experts, global_bs)

    @property
    def local_experts(self) -> int:
        return self.experts // self.ranks

    @property
    def capacity(self) -> int:
        return (self.global_bs or self.tokens * self.ranks) * min(self.local_experts, self.k)

    @property
    def handle_size(self) -> int:
        return self.capacity * 128 if self.v2 else self.tokens * self.k


def _is_known(layout: Layout) -> bool:
    return not layout.v2 and launch.soc() == "a2"


def _handle(layout: Layout, ids: Tensor, places: Tensor, sent: Tensor) -> Tensor:
    if _is_known(layout):  # each choice's turn among those of its expert
        firsts = sent.flatten().cumsum(0) - sent.flatten()
        return (places - firsts[ids.flatten()]).int()
    return places ^ _SCRAMBLE


def _encode_counts(layout: Layout, received: Tensor) -> Tensor:
    if _is_known(layout):  # running sums, by expert and then by rank
        return received.T.flatten().cumsum(0).int()
    return received.flatten().int() ^ _SCRAMBLE


def _decode_counts(layout: Layout, counts: Tensor) -> Tensor:
    if _is_known(layout):
        return counts.long().diff(prepend=torch.zeros(1).long()).view(-1, layout.ranks).T
    return (counts ^ _SCRAMBLE).view(layout.ranks, -1).long()


def _check_limits(layout: Layout, hidden_size: int) -> None:
    on_a2 = launch.soc() == "a2"
    roomy = layout.v2 and has_cann("8.3")
    require_range(1, 1024 if roomy else 512, moe_expert_num=layout.experts)
    require(layout.experts % layout.ranks == 0, "ep_world_size must divide moe_expert_num")
    require_range(1, 256 if on_a2 else 512, tokens=layout.tokens)
    require_range(1, 16 if on_a2 or layout.v2 else 8, experts_per_token=layout.k)
    require_range(1, 8192 if roomy and not on_a2 else 7168, hidden_size=hidden_size)
    require(layout.ranks >= 2, "ep_world_size must be at least 2")
    require(
        layout.global_bs == 0
        or (
            layout.global_bs % layout.ranks == 0
            and layout.global_bs >= layout.tokens * layout.ranks
        ),
        "global_bs must be 0, or the most tokens on any rank times ep_world_size",
    )
    if on_a2:
        hierarchical = (
            os.environ.get("HCCL_INTRA_PCIE_ENABLE") == "1"
            and os.environ.get("HCCL_INTRA_ROCE_ENABLE") == "0"
        )
        require(hidden_size % 32 == 0, "on A2 the hidden size must be a multiple of 32")
        require(hierarchical or layout.local_experts <= 24, "on A2 a rank has at most 24 experts")
        waive(Waiver.MC2_RANKS, layout.ranks not in (16, 32, 64, 128, 256))
    else:
        waive(Waiver.MC2_RANKS, not layout.v2 and layout.ranks < 8)
        waive(Waiver.MC2_HIDDEN_SIZE, hidden_size < (1024 if layout.v2 else 7168))


def _sort_for_sending(
    layout: Layout, ids: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """As `sort_slots`, and then the rows for each [rank, local expert]."""
    require_dtype(torch.int32, expert_ids=ids)
    require_range(0, layout.experts - 1, expert_ids=ids)
    distinct = bool(ids.sort().values.diff().all())
    require(distinct or is_release("<0.12"), "a token's expert_ids must be distinct")
    waive(Waiver.MC2_REPEATED_EXPERTS, not distinct)
    if mask is not None:
        require(layout.v2, "x_active_mask needs the v2 operators")
        require_dtype(torch.bool, x_active_mask=mask)
        require_shape(layout.tokens, x_active_mask=mask)
        require(mask[:-1] >= mask[1:], "x_active_mask must have every True before any False")
    slots, places = sort_slots(ids, None if mask is None else mask[:, None].expand_as(ids))
    counts = torch.bincount(ids.flatten()[slots], minlength=layout.experts)
    return slots, places, counts.view(layout.ranks, layout.local_experts)


def _group(name: str, ranks: int, rank: int) -> dist.ProcessGroup:
    group = collectives.group_named(name)
    require(ranks == group.size(), f"ep_world_size is {ranks}, but group_ep has {group.size()}")
    require(rank == group.rank(), f"ep_rank_id is {rank} on rank {group.rank()} of group_ep")
    return group


def exchange(rows: Tensor, sent: Tensor, received: Tensor, group: dist.ProcessGroup) -> Tensor:
    """`sent` and `received` count rows by [rank, local expert]."""
    result = rows.new_empty(int(received.sum()), rows.shape[1])
    dist.all_to_all_single(result, rows, received.sum(1).tolist(), sent.sum(1).tolist(), group)
    return result


def _exchange_counts(layout: Layout, sent: Tensor, group: dist.ProcessGroup) -> Tensor:
    """Every rank learns the others' arguments too, so that all raise where they disagree."""
    is_masked = int(sent.sum()) < layout.tokens * layout.k
    facts = torch.tensor([layout.tokens, layout.global_bs, is_masked]).expand(layout.ranks, -1)
    outgoing = torch.cat([facts, sent], dim=1)
    incoming = torch.empty_like(outgoing)
    dist.all_to_all_single(incoming, outgoing, group=group)
    tokens, global_bs, masked = incoming[:, :3].T.tolist()
    require(len(set(global_bs)) == 1, f"global_bs must be equal on all ranks, not {global_bs}")
    if len(set(tokens)) > 1:
        require(layout.global_bs != 0, f"global_bs=0 needs equal tokens on all ranks, not {tokens}")
        require(not any(masked), f"x_active_mask needs equal tokens on all ranks, not {tokens}")
    return incoming[:, 3:]


@emulates("npu_moe_distribute_dispatch", "npu_moe_distribute_dispatch_v2")
def dispatch(
    operator: str,
    x: Tensor,
    expert_ids: Tensor,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    x_active_mask: Tensor | None,
    group_tp: str,  # unused with a single TP rank
    tp_world_size: int,
    quant_mode: int,
    global_bs: int,
    expert_token_nums_type: int,
    expert_scales: Tensor | None,  # only carried along, for A2's hierarchical combine
) -> Dispatched:
    emulated_only(0, 2, quant_mode=quant_mode)
    emulated_only(0, 1, tp_world_size=tp_world_size)
    require_halves(x=x)
    require_shape(None, None, x=x)
    require_shape(len(x), None, expert_ids=expert_ids)
    require_dtype(torch.float32, expert_scales=expert_scales)
    require_shape(*expert_ids.shape, expert_scales=expert_scales)
    require_range(0, 1, expert_token_nums_type=expert_token_nums_type)
    group = _group(group_ep, ep_world_size, ep_rank_id)
    layout = Layout.of(operator, expert_ids, ep_world_size, moe_expert_num, global_bs)
    _check_limits(layout, x.shape[1])
    slots, places, sent = _sort_for_sending(layout, expert_ids, x_active_mask)

    with collectives.fused(operator, group):
        received = _exchange_counts(layout, sent, group)
        rows = exchange(x[slots // layout.k], sent, received, group)

    require(len(rows) <= layout.capacity, "repeated expert_ids overflow the output")
    order, _ = sort_by_local_expert(received)
    rows, scales = quantize_rows(rows[order]) if quant_mode else (rows[order], undefined(0))
    counts = received.sum(0)
    handle = torch.zeros(layout.handle_size, dtype=torch.int32)
    handle[: len(places)] = _handle(layout, expert_ids, places, sent)
    return (
        pad_undefined(rows, layout.capacity),
        pad_undefined(scales, layout.capacity),
        handle,
        counts if expert_token_nums_type == 1 else counts.cumsum(0),
        _encode_counts(layout, received),
        torch.full((tp_world_size,), _SCRAMBLE, dtype=torch.int32),
        undefined(0),
    )


@emulates("npu_moe_distribute_combine", "npu_moe_distribute_combine_v2")
def combine(
    operator: str,
    expand_x: Tensor,
    expert_ids: Tensor,
    ep_send_counts: Tensor,
    expert_scales: Tensor,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    x_active_mask: Tensor | None,
    expand_scales: Tensor | None,
    tp_send_counts: Tensor | None,  # unused with a single TP rank, like group_tp
    group_tp: str,
    tp_world_size: int,
    global_bs: int,
    expand_idx: Tensor | None = None,
    assist_info_for_combine: Tensor | None = None,  # v2's name for expand_idx
) -> Tensor:
    handle = assist_info_for_combine if expand_idx is None else expand_idx
    assert handle is not None
    handle = handle.flatten()
    emulated_only(0, 1, tp_world_size=tp_world_size)
    require_halves(expand_x=expand_x)
    require_dtype(torch.float32, expert_scales=expert_scales)
    require_dtype(torch.int32, dispatch_info=handle, ep_send_counts=ep_send_counts)
    require_shape(None, None, expert_ids=expert_ids)
    require_shape(*expert_ids.shape, expert_scales=expert_scales)
    require_shape(0, expand_scales=expand_scales)
    group = _group(group_ep, ep_world_size, ep_rank_id)
    layout = Layout.of(operator, expert_ids, ep_world_size, moe_expert_num, global_bs)
    _check_limits(layout, expand_x.shape[-1])
    require_shape(layout.capacity, None, expand_x=expand_x)
    require_shape(layout.handle_size, dispatch_info=handle)
    require_shape(moe_expert_num, ep_send_counts=ep_send_counts)
    _, places, sent = _sort_for_sending(layout, expert_ids, x_active_mask)
    received = _decode_counts(layout, ep_send_counts)
    require(
        handle[: len(places)] == _handle(layout, expert_ids, places, sent),
        "expert_ids and x_active_mask must be those of the dispatch whose outputs are passed",
    )
    require(
        (received >= 0) & (received.sum() <= layout.capacity),
        "ep_send_counts must be as dispatch returned it",
    )

    _, arrival_places = sort_by_local_expert(received)
    with collectives.fused(operator, group):
        rows = exchange(expand_x[arrival_places], received, sent, group)

    # A masked token's slots are -1, which is the undefined row.
    rows = pad_undefined(rows, len(rows) + 1)
    return weighted_sum(rows[places.view_as(expert_ids)], expert_scales)
