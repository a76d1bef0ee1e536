"""Takes tokens to the slots of their experts on this rank, and the results back."""

from __future__ import annotations

import torch
import torch_npu
from torch import Tensor

from .types import Counts, LogicalIds, PhysicalIds, Places, Rows

_MOST_EXPERTS = 10240
_MOST_CHOICES = 512


def route(ids: LogicalIds, table: Tensor) -> PhysicalIds:
    """`table` is [experts], or [turns, experts], of which token t reads row t % turns."""
    if table.dim() == 1:
        return PhysicalIds(table[ids])
    return PhysicalIds(table.repeat(len(ids) // len(table) + 1, 1).gather(1, ids.long()))


def dispatch(
    tokens: Rows, ids: PhysicalIds, local: range, total: int, *, quantize: bool = False
) -> tuple[Rows, Counts, Places]:
    """Sort the choices that fall on the `local` ones of `total` slots.

    There is a row for every choice, and those past the counts' sum are undefined.
    """
    if not 0 <= local.start < local.stop <= total <= _MOST_EXPERTS:
        raise ValueError(f"Cannot dispatch to {local} of {total} slots (limit {_MOST_EXPERTS})")
    if ids.shape[1] > _MOST_CHOICES:
        raise ValueError(f"A token has {ids.shape[1]} experts (limit {_MOST_CHOICES})")
    quantizing = quantize and tokens.scales is None
    if len(ids):
        values, places, counts, scales = torch_npu.npu_moe_init_routing_v2(
            tokens.values,
            ids,
            scale=tokens.scales,
            active_num=ids.numel(),
            expert_num=total,
            expert_tokens_num_type=1,  # counts
            expert_tokens_num_flag=True,
            active_expert_range=[local.start, local.stop],
            quant_mode=1 if quantizing else -1,
        )
    else:  # no operator is documented for empty input
        values = tokens.values.to(torch.int8) if quantizing else tokens.values
        places, scales = ids.flatten(), ids.new_empty(0, dtype=torch.float32)
        counts = ids.new_zeros(len(local), dtype=torch.int64)
    rows = Rows(values, scales if values.dtype == torch.int8 else None)
    return rows, Counts(counts), Places(places)


def combine(rows: Tensor, places: Places, weights: Tensor) -> Tensor:
    """Each token's weighted sum over its rows on this rank. May overwrite an undefined row."""
    if not len(rows):
        return rows
    # The operator is not documented for row -1, and a weight of 0 need not hide a NaN. But if any
    # choice is elsewhere, the last row is spare: it is zeroed, and stands in for all of those.
    rows[-1].masked_fill_((places < 0).any(), 0)
    summed: Tensor = torch_npu.npu_moe_token_unpermute(
        permuted_tokens=rows, sorted_indices=places % len(rows), probs=weights
    )
    return summed
