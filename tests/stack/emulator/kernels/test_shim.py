"""The shim against a dense MoE that knows no ranks, slots or replicas."""

import random
from collections import Counter
from typing import NamedTuple

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode

from vllm_ascend_patches import kernels
from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used
from vllm_ascend_patches.eplb import placement
from vllm_ascend_patches.eplb.replicas import replica_table

EXPERTS, HIDDEN = 6, 32


class Step(NamedTuple):
    held: list  # by rank, the expert in each slot
    choices: list  # by token, its experts
    k: int
    width: int = 64
    cumulative: bool = False
    quantized: str = "by dispatch"  # or "before" or "by the MLP"


@st.composite
def steps(draw):
    ranks = draw(st.sampled_from([1, 2, 3, 6]))
    redundant = ranks * draw(st.integers(0, EXPERTS - EXPERTS // ranks))
    order = draw(st.permutations(range(EXPERTS)))
    even = placement.even_placement(EXPERTS, redundant, ranks)
    held = [draw(st.permutations([order[n] for n in each])) for each in even]
    k = draw(st.integers(1, 3))
    popular = draw(st.permutations(range(EXPERTS)))[: draw(st.integers(k, EXPERTS))]
    seeded = random.Random(draw(st.integers()))
    choices = [seeded.sample(popular, k) for _ in range(draw(st.sampled_from([0, 1, 2, 7, 61])))]
    quantized = draw(st.sampled_from(["before", "by dispatch", "by the MLP"]))
    return Step(held, choices, k, draw(st.sampled_from([48, 64])), draw(st.booleans()), quantized)


def make_experts(count, width):
    """Scales differ eightfold from expert to expert, and the weights make up for it."""
    torch.manual_seed(0)
    tensors = []
    for shape in (count, HIDDEN, 2 * width), (count, width, HIDDEN):
        scales = (1 + 7 * torch.rand(count, 1) + torch.rand(count, shape[2])) / 25 / shape[1] ** 0.5
        weights = torch.randn(shape) / shape[1] ** 0.5 / scales[:, None]
        tensors += [weights.round().char(), scales.bfloat16()]
    return kernels.Int8Experts(tensors[0], tensors[1].float(), *tensors[2:])


def dense(x, ids, weights, experts):
    first = experts.gate_up.double() * experts.gate_up_scales[:, None]
    second = experts.down.double() * experts.down_scales[:, None]
    gate, up = torch.einsum("th,tkhn->tkn", x.double(), first[ids]).chunk(2, -1)
    return torch.einsum(
        "tk,tki,tkih->th", weights.double(), gate * gate.sigmoid() * up, second[ids]
    )


def table_for(held, experts=EXPERTS):
    return replica_table([placement.expert_map(held, rank, experts) for rank in range(len(held))])


def on_rank(rank, step, x, ids, weights, local_experts):
    slots = len(step.held[0])
    tokens = kernels.Rows(x)
    if step.quantized == "before":
        tokens = kernels.Rows(*torch.ops.npu.npu_dynamic_quant(x))
    rows, counts, places = kernels.dispatch(
        tokens,
        ids,
        range(rank * slots, (rank + 1) * slots),
        slots * len(step.held),
        quantize=step.quantized != "by the MLP",
    )
    groups = kernels.Ends(counts.values.cumsum(0)) if step.cumulative else counts
    return kernels.combine(kernels.expert_mlp(rows, groups, local_experts), places, weights), counts


@settings(max_examples=150)
@given(steps())
@example(Step([[0, 1, 2], [3, 4, 5]], [], k=2))
@example(Step([[5, 1, 2], [3, 4, 0]], [[0]] * 9, k=1))
@example(Step([[0, 1, 2, 3], [3, 4, 5, 0]], [[0]] * 9, k=1, cumulative=True))
def test_the_ranks_parts_add_up_to_the_dense_result(step):
    experts = make_experts(EXPERTS, step.width)
    ids = torch.tensor(step.choices, dtype=torch.int32).view(-1, step.k)
    x, weights = torch.randn(len(ids), HIDDEN).bfloat16(), (0.2 + torch.rand(ids.shape)).bfloat16()
    physical = kernels.route(ids, table_for(step.held))
    total, computed = torch.zeros(len(ids), HIDDEN), Counter()
    take_used()
    for rank, held in enumerate(step.held):
        local = kernels.Int8Experts(*(list(each[held]) for each in experts))
        part, counts = on_rank(rank, step, x, physical, weights, local)
        assert (part.dtype, part.shape) == (x.dtype, x.shape)
        total += part
        computed += dict(zip(held, counts.values.tolist()))

    assert computed == Counter(ids.flatten().tolist())
    expected = dense(x, ids, weights, experts)
    # Each of two roundings to int8 costs about 1%. A wrong row or scale costs about 100%.
    assert ((total - expected).norm(dim=1) <= 0.05 * expected.norm(dim=1)).all()
    assert not take_used() & {Waiver.UNPERMUTE_ABSENT_ROW, Waiver.SWIGLU_WIDTH}


@pytest.mark.parametrize("replicas", [1, 2, 3, 4, 5, 6])
def test_replicas_share_a_hot_experts_tokens_evenly(replicas):
    table = table_for([[rank + 1, 0] for rank in range(replicas)], experts=replicas + 1)
    physical = kernels.route(torch.zeros(120, 1, dtype=torch.int32), table)
    assert Counter(physical.flatten().tolist()) == {
        2 * rank + 1: 120 // replicas for rank in range(replicas)
    }


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_ends_give_back_their_counts(counts):
    assert kernels.Ends(torch.tensor(counts).cumsum(0)).counts().values.tolist() == counts


def test_combine_hides_undefined_rows_but_no_computed_nan():
    rows, weights = torch.tensor([[2.0], [torch.nan]]), torch.ones(2, 1)
    assert kernels.combine(rows.clone(), torch.tensor([-1, 0]), weights).tolist() == [[0], [2]]
    assert kernels.combine(rows.clone(), torch.tensor([1, 0]), weights)[0].isnan()


class Launches(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        self.count += 1
        return op(*args, **(kwargs or {}))


@pytest.mark.parametrize("width", [48, 64])
def test_more_experts_cost_no_more_operators_and_nothing_is_read_on_the_host(width):
    def launches(slots):
        step = Step([range(slots)] * 2, [], k=2, width=width, cumulative=True)
        experts = kernels.Int8Experts(*(list(each.npu()) for each in make_experts(slots, width)))
        x, weights = (torch.ones(3, size).bfloat16().npu() for size in (HIDDEN, 2))
        ids, table = torch.eye(3, 2).int().npu(), table_for(step.held, slots).npu()
        with Launches() as launched:
            on_rank(0, step, x, kernels.route(ids, table), weights, experts)
        with meter.recording() as events:
            on_rank(0, step, x, kernels.route(ids, table), weights, experts)
        assert {event.kind for event in events} == {"operator"}
        return launched.count

    assert launches(2) == launches(128)


def test_calls_outside_an_operators_limits_are_refused():
    tokens, ids = kernels.Rows(torch.ones(1, HIDDEN)), torch.zeros(1, 1, dtype=torch.int32)
    with pytest.raises(ValueError, match=r"range\(4, 9\) of 8 slots"):
        kernels.dispatch(tokens, ids, range(4, 9), 8)
    with pytest.raises(ValueError, match="limit 10240"):
        kernels.dispatch(tokens, ids, range(4), 10241)
    with pytest.raises(ValueError, match="513 experts"):
        kernels.dispatch(tokens, ids.repeat(1, 513), range(4), 8)
    with pytest.raises(ValueError, match=r"not \[3, 2, 2, 2, 2\]"):
        kernels.expert_mlp(tokens, kernels.Counts(torch.ones(3)), make_experts(2, 8))
    with pytest.raises(ValueError, match="at most 128"):
        kernels.expert_mlp(tokens, kernels.Counts(torch.ones(129)), make_experts(129, 8))
