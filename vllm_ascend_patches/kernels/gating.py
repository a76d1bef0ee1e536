"""Chooses each token's experts by the model's own rule."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch
import torch_npu
from torch import Tensor

from vllm_ascend_patches.plan.installation import has_cann

from .types import LogicalIds

# Before CANN 8.3 the operator takes only DeepSeek-V3's shape.
_TAKES_ANY_SHAPE = has_cann("8.3")


class Rule(NamedTuple):
    top_k: int
    sigmoid: bool  # else softmax
    normalise: bool
    groups: int = 1
    kept_groups: int = 1
    scale: float = 1.0


def choose_experts(logits: Tensor, bias: Tensor | None, rule: Rule) -> tuple[Tensor, LogicalIds]:
    """Weights in float32, and ids.

    A bias steers the choice but not the weights. With one, a group ranks by the sum of its best two
    experts; without, by its best.
    """
    ids: LogicalIds  # declared, as torch.compile cannot trace a call of that type
    logits, bias = logits.float(), None if bias is None else bias.float().flatten()
    if len(logits) and _operator_takes(logits.shape[1], bias is not None, rule):
        weights, ids, _ = torch_npu.npu_moe_gating_top_k(
            logits,
            k=rule.top_k,
            bias=bias,
            k_group=rule.kept_groups,
            group_count=rule.groups,
            group_select_mode=int(bias is not None),
            renorm=0,
            norm_type=int(rule.sigmoid),
            routed_scaling_factor=1,
            eps=1e-20,
        )
        normalised = rule.sigmoid
    else:
        weights, ids = _choose_in_torch(logits, bias, rule)
        normalised = False
    if rule.normalise and not normalised:
        weights = weights / (weights.sum(-1, keepdim=True) + 1e-20)
    return weights if rule.scale == 1 else weights * rule.scale, ids


def _operator_takes(experts: int, has_bias: bool, rule: Rule) -> bool:
    if rule.sigmoid and not rule.normalise:  # it always normalises sigmoid weights
        return False
    if not _TAKES_ANY_SHAPE:
        shape = (experts, rule.groups, rule.kept_groups)
        return shape == (256, 8, 4) and rule.top_k <= 32 and has_bias and rule.sigmoid
    size = experts // rule.groups
    return size > 2 and math.ceil(size / 32) * 32 * rule.groups <= 2048


def _choose_in_torch(logits: Tensor, bias: Tensor | None, rule: Rule) -> tuple[Tensor, Any]:
    scores = logits.sigmoid() if rule.sigmoid else logits.softmax(-1)
    merits = scores if bias is None else scores + bias
    if rule.kept_groups < rule.groups:
        grouped = merits.unflatten(-1, (rule.groups, -1))
        best = grouped.topk(min(1 if bias is None else 2, grouped.shape[-1])).values.sum(-1)
        dropped = torch.ones_like(best).scatter_(1, best.topk(rule.kept_groups).indices, 0).bool()
        merits = grouped.masked_fill(dropped[..., None], -math.inf).flatten(1)
    ids = merits.topk(rule.top_k).indices
    return scores.gather(1, ids), ids.int()
