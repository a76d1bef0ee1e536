"""Choosing each token's experts. Among equal scores the lowest id wins."""

from __future__ import annotations

import math
from typing import NamedTuple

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

_SIGMOID = 1


class _Rule(NamedTuple):
    k: int
    k_group: int
    group_count: int
    group_select_mode: int
    norm_type: int
    routed_scaling_factor: float
    eps: float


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
    rule = _Rule(k, k_group, group_count, group_select_mode, norm_type, routed_scaling_factor, eps)
    require(_group_size(x, bias, rule) > 2, "a group must have more than 2 experts")
    require(renorm == 0, "renorm must be 0")
    waive(Waiver.GATING_SHAPE, (x.shape[1], k_group, group_count) != (256, 4, 8) or bias is None)
    return _choose(x, bias, rule, normalises=norm_type == _SIGMOID, out_flag=out_flag)


def compiled_gating_top_k(
    x: Tensor,
    k: int,
    k_group: int,
    group_count: int,
    group_select_mode: int,
    renorm: int,
    norm_type: int,
    out_flag: bool,
    routed_scaling_factor: float,
    eps: float,
    bias_opt: Tensor | None,
) -> tuple[Tensor, Tensor, Tensor]:
    """vllm-ascend's own version also takes groups of two, and can normalise a softmax's weights."""
    rule = _Rule(k, k_group, group_count, group_select_mode, norm_type, routed_scaling_factor, eps)
    require(_group_size(x, bias_opt, rule) > group_select_mode, "a group has too few experts")
    require_range(0, 1, renorm=renorm)
    normalises = norm_type == _SIGMOID or renorm == 1
    return _choose(x, bias_opt, rule, normalises=normalises, out_flag=out_flag)


def _group_size(x: Tensor, bias: Tensor | None, rule: _Rule) -> int:
    """After the checks that both operators make."""
    k, k_group, group_count, group_select_mode, norm_type, *_ = rule
    require_floats(x=x, bias=bias)
    require_shape(None, None, x=x)
    experts = x.shape[1]
    require_shape(experts, bias=bias)
    require(group_count > 0 and experts % group_count == 0, "group_count must divide the experts")
    group_size = experts // group_count
    require(
        math.ceil(group_size / 32) * 32 * group_count <= 2048,
        "the groups, each rounded up to 32 experts, must hold at most 2048",
    )
    require_range(1, group_count, k_group=k_group)
    require_range(1, k_group * group_size, k=k)
    require_range(0, 1, group_select_mode=group_select_mode, norm_type=norm_type)
    return group_size


def _choose(
    x: Tensor, bias: Tensor | None, rule: _Rule, *, normalises: bool, out_flag: bool
) -> tuple[Tensor, Tensor, Tensor]:
    k, k_group, group_count, group_select_mode, norm_type, routed_scaling_factor, eps = rule
    (tokens, experts), group_size = x.shape, x.shape[1] // group_count
    scores = x.float().sigmoid() if norm_type == _SIGMOID else x.float().softmax(-1)
    groups = (scores if bias is None else scores + bias).reshape(tokens, group_count, group_size)
    group_scores = groups.topk(2 if group_select_mode else 1).values.sum(-1)
    dropped = torch.ones(tokens, group_count, dtype=torch.bool)
    dropped.scatter_(1, _best(group_scores, k_group), False)
    ids = _best(groups.masked_fill(dropped[..., None], -math.inf).flatten(1), k)
    weights = scores.gather(1, ids)
    if normalises:
        weights /= weights.sum(-1, keepdim=True) + eps
    all_scores = scores if out_flag else undefined(tokens, experts)
    return (weights * routed_scaling_factor).to(x.dtype), ids.int(), all_scores
