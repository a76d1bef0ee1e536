"""The shim's router against the rule, written out token by token."""

import math
import random

import pytest
import torch

from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.kernels import Rule, choose_experts
from vllm_ascend_patches.plan.installation import has_cann


def by_the_rule(logits, bias, rule):
    total = sum(map(math.exp, logits))
    scores = [1 / (1 + math.exp(-x)) if rule.sigmoid else math.exp(x) / total for x in logits]
    merits = [score + (bias[n] if bias else 0) for n, score in enumerate(scores)]
    size = len(logits) // rule.groups
    groups = [range(start, start + size) for start in range(0, len(logits), size)]
    groups.sort(key=lambda group: -sum(sorted(merits[n] for n in group)[-2 if bias else -1 :]))
    allowed = [n for group in groups[: rule.kept_groups] for n in group]
    chosen = sorted(allowed, key=lambda n: -merits[n])[: rule.top_k]
    unit = sum(scores[n] for n in chosen) if rule.normalise else 1
    return {n: scores[n] / unit * rule.scale for n in chosen}


@pytest.mark.parametrize("seed", range(60))
def test_any_rule(seed):
    draw, generator = random.Random(seed), torch.Generator().manual_seed(seed)
    groups, size = draw.choice([(1, 7), (4, 2), (4, 4), (3, 5), (8, 32)])
    kept = 4 if size == 32 else draw.randint(1, groups)
    flags = draw.random() < 0.6, draw.random() < 0.6
    rule = Rule(draw.randint(1, min(8, kept * size)), *flags, groups, kept, draw.choice([1, 2.5]))
    logits = torch.randn(draw.choice([0, 1, 9]), groups * size, generator=generator)
    bias = draw.choice([None, torch.randn(groups * size, generator=generator) / 5 - 1])
    weights, ids = choose_experts(logits, bias, rule)
    assert (ids.dtype, ids.shape) == (torch.int32, (len(logits), rule.top_k))
    for row, its_ids, its_weights in zip(logits.tolist(), ids.tolist(), weights.tolist()):
        expected = by_the_rule(row, None if bias is None else bias.tolist(), rule)
        assert dict(zip(its_ids, its_weights)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("experts", "normalise", "is_fused"),
    [
        (256, True, True),
        (256, False, False),
        (16, True, False),
        (64, True, has_cann("8.3")),
    ],
)
def test_the_operator_is_called_within_its_limits(experts, normalise, is_fused):
    logits, bias = torch.zeros(3, experts), torch.zeros(experts)
    with meter.recording() as events:
        choose_experts(logits, bias, Rule(4, True, normalise, 8, 4))
    assert [event.name for event in events] == ["npu_moe_gating_top_k"] * is_fused
