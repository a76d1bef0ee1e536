"""Gating, sorting, the grouped matmul and unsorting, each against its formula."""

import math

import pytest
import torch
import torch_npu
from hypothesis import given, settings
from hypothesis import strategies as st

from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used
from vllm_ascend_patches.plan.installation import has_cann

EXPERTS = 6
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
routings = st.integers(1, 3).flatmap(
    lambda k: st.lists(
        st.lists(st.integers(0, EXPERTS - 1), min_size=k, max_size=k), min_size=1, max_size=7
    )
)


def int32(values):
    return torch.tensor(values, dtype=torch.int32)


def slots_by_expert(ids):
    return [
        (t, k)
        for expert in range(EXPERTS)
        for t, chosen in enumerate(ids)
        for k in range(len(chosen))
        if chosen[k] == expert
    ]


def best(candidates, score, count):
    return sorted(candidates, key=lambda each: -score(each))[:count]


def route(x, ids, start=0, end=EXPERTS, **changes):
    arguments = {
        "active_num": ids.numel(),
        "expert_num": EXPERTS,
        "expert_tokens_num_type": 1,
        "expert_tokens_num_flag": True,
        "active_expert_range": [start, end],
        "quant_mode": -1,
    }
    return torch_npu.npu_moe_init_routing_v2(x, ids, **{**arguments, **changes})


def matmul(x, weight, group_list, **changes):
    arguments = {"group_list": torch.as_tensor(group_list), "split_item": 2, "group_type": 0}
    return torch_npu.npu_grouped_matmul([x], [weight], **{**arguments, **changes})[0]


def test_softmax_gating_takes_the_best_of_all_and_does_not_renormalize(dtype, assert_rounded):
    x = torch.randn(5, 8).to(dtype)
    weights, ids, slots = torch_npu.npu_moe_gating_top_k_softmax(x, None, 3)
    assert ids.dtype == slots.dtype == torch.int32
    for t, logits in enumerate(x.double()):
        scores = logits.exp() / logits.exp().sum()
        chosen = best(range(8), scores.__getitem__, 3)
        assert ids[t].tolist() == chosen
        assert slots[t].tolist() == [t, 5 + t, 10 + t]
        assert_rounded(weights[t], scores[chosen], dtype)


@pytest.mark.parametrize("best_two", [0, 1])
@pytest.mark.parametrize("sigmoid", [0, 1])
def test_grouped_gating(sigmoid, best_two, dtype, assert_rounded):
    x, bias = torch.randn(20, 16).to(dtype), (torch.randn(16) / 8).to(dtype)
    weights, ids, all_scores = torch_npu.npu_moe_gating_top_k(
        x,
        3,
        bias=bias,
        k_group=2,
        group_count=4,
        group_select_mode=best_two,
        norm_type=sigmoid,
        out_flag=True,
        routed_scaling_factor=2.5,
    )
    groups = [range(first, first + 4) for first in range(0, 16, 4)]
    for t, logits in enumerate(x.double()):
        scores = 1 / (1 + (-logits).exp()) if sigmoid else logits.exp() / logits.exp().sum()
        steered = (scores + bias).tolist()
        worth = {g: sum(sorted(steered[e] for e in g)[-1 - best_two :]) for g in groups}
        chosen = best([e for g in best(groups, worth.get, 2) for e in g], steered.__getitem__, 3)
        assert ids[t].tolist() == chosen
        divisor = scores[chosen].sum() if sigmoid else 1
        assert_rounded(weights[t], 2.5 * scores[chosen] / divisor, dtype)
        assert_rounded(all_scores[t], scores, torch.float32)
    assert take_used() == {Waiver.GATING_SHAPE}


def test_gating_scores_are_undefined_unless_asked_for():
    assert torch_npu.npu_moe_gating_top_k(torch.randn(2, 8), 2)[2].isnan().all()


@quick
@given(routings, st.integers(0, 8))
def test_init_routing_numbers_slots_k_major_and_counts_active_tokens(ids, active):
    tokens, k = len(ids), len(ids[0])
    x = torch.randn(tokens, 4)
    numbers = int32([[choice * tokens + t for choice in range(k)] for t in range(tokens)])
    rows, places, experts = torch_npu.npu_moe_init_routing(x, numbers, int32(ids), active)
    assert len(rows) == min(tokens, active) * k
    for row, (t, choice) in enumerate(slots_by_expert(ids)):
        assert places[choice * tokens + t] == row
        assert experts[row] == ids[t][choice]
        assert row >= len(rows) or rows[row].equal(x[t])
    ends = torch_npu.npu_moe_compute_expert_tokens(experts, EXPERTS)
    assert ends.dtype == torch.int32
    assert ends.tolist() == [sum(e <= last for row in ids for e in row) for last in range(EXPERTS)]


@pytest.mark.parametrize("mode", [0, 2])
def test_finalize_routing_reads_its_map_by_mode(mode, dtype, assert_rounded):
    rows, scales = torch.randn(12, 5).to(dtype), torch.rand(4, 3).to(dtype)
    places = torch.randperm(12).int()
    result = torch_npu.npu_moe_finalize_routing(rows, None, None, None, scales, places, None, mode)
    expected = torch.zeros(4, 5, dtype=torch.float64)
    for t in range(4):
        for k in range(3):
            expected[t] += rows[places[t * 3 + k if mode else k * 4 + t]].double() * scales[t, k]
    assert_rounded(result, expected, dtype)


@quick
@given(routings, st.integers(0, 2), st.integers(3, EXPERTS))
def test_init_routing_v2_keeps_its_range_and_leaves_the_rest_undefined(ids, start, end):
    x, k = torch.randn(len(ids), 4), len(ids[0])
    rows, places, counts, scales = route(x, int32(ids), start, end)
    local = [(t, choice) for t, choice in slots_by_expert(ids) if start <= ids[t][choice] < end]
    expected_places = [-1] * (len(ids) * k)
    for row, (t, choice) in enumerate(local):
        expected_places[t * k + choice] = row
        assert rows[row].equal(x[t])
    assert (places.dtype, counts.dtype) == (torch.int32, torch.int64)
    assert places.tolist() == expected_places
    assert counts.tolist() == [sum(row.count(e) for row in ids) for e in range(start, end)]
    assert len(rows) == len(places)
    assert rows[len(local) :].isnan().all()
    assert scales.isnan().all()


@quick
@given(routings, st.sampled_from([None, 0, 1]))
def test_permute_cuts_its_rows_but_not_its_map(ids, limit):
    x, k = torch.randn(len(ids), 4), len(ids[0])
    rows, places = torch_npu.npu_moe_token_permute(x, torch.tensor(ids), limit)
    assert len(rows) == (limit or len(ids) * k)
    assert places.dtype == torch.int32
    for row, (t, choice) in enumerate(slots_by_expert(ids)):
        assert places[t * k + choice] == row
        assert row >= len(rows) or rows[row].equal(x[t])


def test_unpermute_without_weights_undoes_a_permute_of_flat_ids():
    x = torch.randn(5, 4)
    rows, places = torch_npu.npu_moe_token_permute(x, int32([2, 0, 1, 0, 2]))
    assert rows.equal(x[[1, 3, 2, 0, 4]])
    assert torch_npu.npu_moe_token_unpermute(rows, places).equal(x)
    assert take_used() == {Waiver.PERMUTE_TYPES}


def test_unpermute_sums_weighted_rows(dtype, assert_rounded):
    rows, places = torch.randn(12, 5).to(dtype), torch.randperm(12)
    probs = torch.rand(4, 3).to(dtype)
    expected = [
        sum(rows[places[t * 3 + k]].double() * probs[t, k] for k in range(3)) for t in range(4)
    ]
    result = torch_npu.npu_moe_token_unpermute(rows, places, probs)
    assert_rounded(result, torch.stack(expected), dtype)
    assert take_used() == (set() if dtype == torch.bfloat16 else {Waiver.PERMUTE_TYPES})


@pytest.mark.parametrize(
    ("place", "weight", "defined"),
    [(-1, 0.0, True), (1, 0.0, True), (-1, 0.5, False), (1, 0.5, False), (2, 0.0, False)],
)
def test_only_upstreams_two_marks_are_hidden_by_a_zero_weight(place, weight, defined):
    rows = torch.tensor([[3.0], [math.nan], [math.nan]])
    probs = torch.tensor([[2.0, weight]])
    result = torch_npu.npu_moe_token_unpermute(rows, int32([0, place]), probs)
    assert result.item() == 6 if defined else result.isnan().item()
    assert (Waiver.UNPERMUTE_ABSENT_ROW in take_used()) == defined


@pytest.mark.parametrize(
    ("group_list", "changes"), [([2, 2, 5], {}), ([2, 0, 3], {"group_list_type": 1})]
)
def test_grouped_matmul_reads_ends_unless_told_counts(group_list, changes, dtype, assert_rounded):
    x, weight = torch.randn(7, 8).to(dtype), torch.randn(3, 4, 8).to(dtype).mT
    result = matmul(x, weight, group_list, **changes)
    for row, expert in enumerate([0, 0, 2, 2, 2]):
        expected = sum(x[row, i].double() * weight[expert, i].double() for i in range(8))
        assert_rounded(result[row], expected, dtype)
    assert result.shape == (7, 4)
    assert result[5:].isnan().all()
    assert take_used() == {Waiver.SPARE_ROWS}


def test_swiglu_gates_with_the_first_half(dtype, assert_rounded):
    x = torch.randn(3, 8).to(dtype)
    gate, up = x[:, :4].double(), x[:, 4:].double()
    assert_rounded(torch_npu.npu_swiglu(x), gate / (1 + (-gate).exp()) * up, dtype)


def test_a_rank_that_receives_no_rows_still_runs_its_experts():
    rows, places = torch_npu.npu_moe_token_permute(torch.empty(0, 4), int32([]))
    rows = torch_npu.npu_swiglu(matmul(rows, torch.ones(2, 4, 6), [0, 0], group_list_type=1))
    assert torch_npu.npu_moe_token_unpermute(rows, places).shape == (0, 3)


X, IDS, WEIGHT = torch.ones(2, 12), int32([[0, 1], [2, 3]]), torch.ones(2, 12, 4)


def finalize(scales, places):
    return torch_npu.npu_moe_finalize_routing(X, None, None, None, scales, int32(places), None)


BROKEN_RULES = {
    "bias must be torch.float32": lambda: torch_npu.npu_moe_gating_top_k(X, 2, bias=X[0].half()),
    "more than 2 experts": lambda: torch_npu.npu_moe_gating_top_k(X, 2, group_count=6),
    "k must be from 1 to 3": lambda: torch_npu.npu_moe_gating_top_k(X, 4, group_count=4),
    "renorm must be 0": lambda: torch_npu.npu_moe_gating_top_k(X, 2, renorm=1),
    "k must be from 1 to 12": lambda: torch_npu.npu_moe_gating_top_k_softmax(X, k=13),
    "row_idx must be torch.int32": lambda: torch_npu.npu_moe_init_routing(X, IDS.long(), IDS, 2),
    "number every slot": lambda: torch_npu.npu_moe_init_routing(X, IDS * 0, IDS, 2),
    "must be sorted": lambda: torch_npu.npu_moe_compute_expert_tokens(int32([1, 0]), 2),
    "scales must be torch.float32": lambda: finalize(torch.ones(1, 2).half(), [0, 1]),
    "dst_row must be from 0 to 1": lambda: finalize(torch.ones(1, 2), [0, -1]),
    "expert_idx must be torch.int32": lambda: route(X, IDS.long()),
    "active_num must be tokens times": lambda: route(X, IDS, active_num=2),
    "quant_mode must be -1 or 1": lambda: torch_npu.npu_moe_init_routing_v2(X, IDS, quant_mode=0),
    "within expert_num": lambda: route(X, IDS, end=EXPERTS + 1),
    "indices must be from 0": lambda: torch_npu.npu_moe_token_permute(X, IDS - 1),
    "indices must be from -1 to 1": lambda: torch_npu.npu_moe_token_unpermute(X, int32([0, 2])),
    "group_list must be torch.int64": lambda: matmul(X, WEIGHT, int32([1, 2])),
    "must not decrease": lambda: matmul(X, WEIGHT, [2, 0]),
    "covers 3 rows, but x has 2": lambda: matmul(X, WEIGHT, [1, 2], group_list_type=1),
    "group_list must have shape": lambda: matmul(X, WEIGHT, [1, 1, 2]),
    "weight must be torch.float32": lambda: matmul(X, WEIGHT.half(), [1, 2]),
    "group_type must be given": lambda: matmul(X, WEIGHT, [1, 2], group_type=None),
    "need antiquant_scale": lambda: matmul(X, WEIGHT.char(), [1, 2]),
}
UNMODELLED = {
    "smoothing": lambda: route(X, IDS, quant_mode=1, scale=X),
    "drop_pad_mode": lambda: route(X, IDS, drop_pad_mode=1),
    "antiquant_scale": lambda: matmul(X, WEIGHT, [1, 2], antiquant_scale=[torch.ones(2)]),
    "finished": lambda: torch_npu.npu_moe_gating_top_k_softmax(X, torch.zeros(2).bool(), 2),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_named_with_its_operator(rule):
    with pytest.raises(ContractError, match=rf"^npu_\w+: .*{rule}"):
        BROKEN_RULES[rule]()


@pytest.mark.parametrize("argument", UNMODELLED)
def test_what_is_not_modelled_is_refused(argument):
    with pytest.raises(NotEmulated, match=rf"^npu_\w+: {argument}"):
        UNMODELLED[argument]()


def test_an_id_past_expert_num_is_on_another_rank():
    ids = torch.tensor([[EXPERTS, 1], [0, EXPERTS + 9]], dtype=torch.int32)
    _, places, counts, _ = route(torch.randn(2, 4), ids)
    assert (places.tolist(), counts[:2].tolist(), counts.sum()) == ([-1, 1, 0, -1], [1, 1], 2)


@pytest.mark.parametrize(("hidden", "end"), [(2048, 128), (2048, 64), (1024, 128)])
def test_one_shape_is_counted_in_int32_from_cann_8_3(hidden, end):
    ids = torch.tensor([[5, 1], [1, 0]], dtype=torch.int32)
    counts = route(torch.ones(2, hidden), ids, end=end, expert_num=128)[2]
    is_special = (hidden, end) == (2048, 128) and has_cann("8.3")
    assert counts.dtype == (torch.int32 if is_special else torch.int64)
    assert counts[:6].tolist() == [1, 2, 0, 0, 0, 1]
