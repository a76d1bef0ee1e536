"""Choosing each token's experts. Among equal scores the lowest id wins."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from .contract import (
    emulated_only,
    require,
    require_floats,
    require_range,
    require_shape,
    undefined,
)
from .registry import emulates
from .waivers import Waiver, waive


def _best(scores: Tensor, count: int) -> Tensor:
    return scores.argsort(dim=-1, descending=True, stable=True)[..., :count]


@emulates("npu_moe_gating_top_k_softmax")
def gating_top_k_softmax(x: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    require_floats(x=x)
    require(x.dim() in (2, 3), "x must have 2 or 3 dimensions")
    emulated_only(2, dimensions=x.dim())
    require_range(1, min(x.shape[1], 1024), k=k)
    scores = x.float().softmax(-1)
    ids = _best(scores, k)
    k_major_slots = torch.arange(len(x) * k, dtype=torch.int32).view(k, len(x)).T.contiguous()
    return scores.gather(1, ids).to(x.dtype), ids.int(), k_major_slots


@emulates("npu_moe_gating_top_k")
def gating_top_k(
    x: Tensor,
    k: int,
    bias: Tensor | None,
    k_group: int,
    group_count: int,
    group_select_mode: int,
    renorm: int,
    norm_type: int,
    out_flag: bool,
    routed_scaling_factor: float,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    require_floats(x=x, bias=bias)
    require_shape(None, None, x=x)
    tokens, experts = x.shape
    require_shape(experts, bias=bias)
    require(group_count > 0 and experts % group_count == 0, "group_count must divide the experts")
    group_size = experts // group_count
    require(group_size > 2, "a group must have more than 2 experts")
    require(
        math.ceil(group_size / 32) * 32 * group_count <= 2048,
        "the groups, each rounded up to 32 experts, must hold at most 2048",
    )
    require_range(1, group_count, k_group=k_group)
    require_range(1, k_group * group_size, k=k)
    require_range(0, 1, group_select_mode=group_select_mode, norm_type=norm_type)
    require(renorm == 0, "renorm must be 0")
    waive(Waiver.GATING_SHAPE, (experts, k_group, group_count) != (256, 4, 8) or bias is None)

    is_sigmoid = norm_type == 1
    scores = x.float().sigmoid() if is_sigmoid else x.float().softmax(-1)
    groups = (scores if bias is None else scores + bias).reshape(tokens, group_count, group_size)
    group_scores = groups.topk(2 if group_select_mode else 1).values.sum(-1)
    dropped = torch.ones(tokens, group_count, dtype=torch.bool)
    dropped.scatter_(1, _best(group_scores, k_group), False)
    ids = _best(groups.masked_fill(dropped[..., None], -math.inf).flatten(1), k)
    weights = scores.gather(1, ids)
    if is_sigmoid:
        weights /= weights.sum(-1, keepdim=True) + eps
    all_scores = scores if out_flag else undefined(tokens, experts)
    return (weights * routed_scaling_factor).to(x.dtype), ids.int(), all_scores
