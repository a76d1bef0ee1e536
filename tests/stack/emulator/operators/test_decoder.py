"""Norms, rotary embeddings, cache writes and the small operators, each against its formula."""

import math

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used


def normed(row, gamma, epsilon):
    return row.double() / math.sqrt(sum(v * v for v in row.tolist()) / len(row) + epsilon) * gamma


def turned(head, cos, sin, interleaved):
    """Each pair as a complex number, times cos + i sin."""
    half = len(head) // 2
    pairs = zip(head[0::2], head[1::2]) if interleaved else zip(head[:half], head[half:])
    values = [complex(*pair) * complex(c, s) for pair, c, s in zip(pairs, cos, sin)]
    return torch.tensor([[v.real for v in values], [v.imag for v in values]], dtype=torch.float64)


def angles(*shape, dtype):
    """Cosines and sines, each repeated for the second half of a head."""
    theta = torch.rand(shape) * 6
    return (torch.cat([half, half], -1).to(dtype) for half in (theta.cos(), theta.sin()))


def test_rms_norms(dtype, assert_rounded):
    x, residual, gamma = torch.randn(3, 3, 8).to(dtype)
    plain, rstd = torch_npu.npu_rms_norm(x, gamma[0], 0.25)
    added, _, total = torch_npu.npu_add_rms_norm(x, residual, gamma[0], 0.25)
    for t in range(3):
        assert_rounded(plain[t], normed(x[t], gamma[0], 0.25), dtype)
        assert_rounded(rstd[t] * x[t], normed(x[t], 1, 0.25), torch.float32)
        assert_rounded(total[t], x[t].double() + residual[t], dtype)
        assert_rounded(added[t], normed(x[t].double() + residual[t], gamma[0], 0.25), dtype)


@pytest.mark.parametrize(("neox", "head_size"), [(True, 8), (False, 8), (True, 16)])
def test_rotary_turns_heads_of_the_tables_width_in_place(neox, head_size, dtype, assert_rounded):
    table, positions = torch.randn(10, 8).to(dtype), torch.tensor([7, 0, 3])
    before = torch.randn(3, 32).to(dtype), torch.randn(3, 16).to(dtype)
    after = [each.clone() for each in before]
    torch_npu._npu_rotary_embedding(positions, *after, head_size, table, neox)
    for old, new in zip(before, after):
        for t, position in enumerate(positions):
            for head, result in zip(old[t].split(8), new[t].split(8)):
                expected = turned(head, table[position, :4], table[position, 4:], not neox)
                assert_rounded(result, (expected if neox else expected.T).flatten(), dtype)
    assert take_used() == ({Waiver.FLOAT32} if dtype == torch.float32 else set())


def test_rotary_refuses_a_second_table_which_a_device_would_ignore():
    def rotate(table):
        torch_npu._npu_rotary_embedding(torch.tensor([1]), *torch.ones(2, 1, 8), 8, table, True)

    rotate(torch.ones(4, 8))
    rotate(torch.ones(4, 8))
    with pytest.raises(ContractError, match="keeps the first"):
        rotate(torch.zeros(4, 8))


def test_apply_rotary_works_in_place(dtype, assert_rounded):
    before = torch.randn(1, 3, 4, 8).to(dtype), torch.randn(1, 3, 2, 8).to(dtype)
    after, (cos, sin) = [each.clone() for each in before], angles(1, 3, 1, 4, dtype=dtype)
    returned = torch_npu.npu_apply_rotary_pos_emb(*after, cos, sin)
    for old, new, result in zip(before, after, returned):
        assert result.equal(new)
        for t in range(3):
            for h, head in enumerate(old[0, t]):
                expected = turned(head, cos[0, t, 0], sin[0, t, 0], interleaved=False)
                assert_rounded(new[0, t, h], expected.flatten(), dtype)


def test_interleave_rope_turns_neighbours_and_gives_halves(dtype, assert_rounded):
    x, (cos, sin) = torch.randn(3, 2, 1, 8).to(dtype), angles(3, 1, 1, 4, dtype=dtype)
    result = torch_npu.npu_interleave_rope(x, cos, sin)
    for t in range(3):
        for h in range(2):
            expected = turned(x[t, h, 0], cos[t, 0, 0], sin[t, 0, 0], interleaved=True)
            assert_rounded(result[t, h, 0], expected.flatten(), dtype)


def test_cache_writes_go_to_their_slots_and_skip_padding():
    key, value = torch.randn(2, 3, 2, 8)
    caches, expected = torch.zeros(2, 3, 3, 4, 2, 8)
    slots = torch.tensor([6, -1, 8], dtype=torch.int32)
    torch_npu._npu_reshape_and_cache(key, value, caches[0], caches[1], slots)
    torch_npu._npu_reshape_and_cache_siso(key, caches[2], slots)
    for cache, rows in zip(expected, (key, value, key)):
        cache[1, 2], cache[2, 0] = rows[0], rows[2]
    assert caches.equal(expected)


@pytest.mark.parametrize("is_output_kv", [False, True])
def test_kv_rmsnorm_rope_cache_fills_both_caches(is_output_kv, dtype, assert_rounded):
    kv, gamma = torch.randn(2, 1, 1, 24).to(dtype), torch.randn(16).to(dtype)
    cos, sin = angles(2, 1, 1, 4, dtype=dtype)
    ropes, latents = torch.zeros(3, 4, 1, 8).to(dtype), torch.zeros(3, 4, 1, 16).to(dtype)
    returned = torch_npu.npu_kv_rmsnorm_rope_cache(
        kv,
        gamma,
        cos,
        sin,
        torch.tensor([9, 2]),
        ropes,
        latents,
        epsilon=0.25,
        cache_mode="PA",
        is_output_kv=is_output_kv,
    )
    for t, place in enumerate([(2, 1, 0), (0, 2, 0)]):
        rope = turned(kv[t, 0, 0, 16:], cos[t, 0, 0], sin[t, 0, 0], interleaved=True)
        assert_rounded(ropes[place], rope.flatten(), dtype)
        assert_rounded(latents[place], normed(kv[t, 0, 0, :16], gamma, 0.25), dtype)
        for cache, rows in zip((ropes, latents), returned[2:]):
            assert rows[t, 0, 0].equal(cache[place]) if is_output_kv else rows.isnan().all()
    assert returned[0].equal(ropes)
    assert returned[1].equal(latents)
    assert latents.any(-1).sum() == ropes.any(-1).sum() == 2


def test_paged_cache_load_starts_each_sequence_at_its_block():
    caches, loaded = torch.randn(2, 4, 2, 1, 16), torch.empty(2, 4, 1, 16)
    table = torch.tensor([[3, 1], [1, 1], [0, 2]], dtype=torch.int32)
    lengths, starts = torch.tensor([[3, 0, 1], [0, 9, 2]], dtype=torch.int32)
    torch_npu.atb.npu_paged_cache_load(
        *caches, table, lengths, seq_starts=starts, key=loaded[0], value=loaded[1]
    )
    for row, (block, offset) in enumerate([(3, 0), (3, 1), (1, 0), (2, 0)]):
        assert loaded[:, row].equal(caches[:, block, offset])
    with pytest.raises(NotEmulated, match="inside a block"):
        torch_npu.atb.npu_paged_cache_load(
            *caches, table, lengths, seq_starts=starts + 1, key=loaded[0], value=loaded[1]
        )


def test_a_norms_weight_and_a_rotary_table_may_be_float32(assert_rounded):
    x, gamma, angles = torch.randn(3, 8).half(), torch.randn(8), torch.randn(3, 4)
    exact = x.double() / (x.double().square().mean(-1, keepdim=True) + 1e-6).sqrt() * gamma
    assert_rounded(torch_npu.npu_rms_norm(x, gamma)[0], exact, torch.float16)
    turned = torch.complex(*x.double().chunk(2, -1)) * torch.exp(1j * angles.double())
    table = torch.cat([angles.cos(), angles.sin()], -1)
    torch_npu._npu_rotary_embedding(torch.arange(3), x, x.clone(), 8, table, True)
    assert_rounded(x, torch.cat([turned.real, turned.imag], -1), torch.float16)


def test_an_int8_cache_breaks_no_rule_but_is_not_emulated():
    rows, slots = X[:, None], torch.arange(2).int()
    with pytest.raises(NotEmulated, match="int8"):
        torch_npu._npu_reshape_and_cache(rows.char(), rows, CACHE.char(), CACHE, slots)


def test_top_k_top_p_keeps_the_likeliest_that_reach_p():
    logits, ks, ps = torch.randn(4, 200), [1, 5, 50, 200], [0.5, 1.0, 0.7, 0.1]
    result = torch_npu.npu_top_k_top_p(logits, torch.tensor(ps), torch.tensor(ks).int())
    for row, filtered, k, p in zip(logits.tolist(), result.tolist(), ks, ps):
        candidates = sorted(row, reverse=True)[:k]
        kept, missing = set(), p * sum(map(math.exp, candidates))
        for logit in candidates:
            if missing > 0:
                kept.add(logit)
                missing -= math.exp(logit)
        assert filtered == [logit if logit in kept else -math.inf for logit in row]


def test_formats_and_prefetching_leave_values_alone():
    weight = torch.arange(6.0).view(2, 3).T
    torch_npu.npu_prefetch(weight, None, 1024)
    assert torch_npu.npu_format_cast(weight, 29).tolist() == [[0, 3], [1, 4], [2, 5]]


def test_matmul_add_accumulates_outer_products(assert_rounded):
    x, weight, total = torch.rand(2, 3).half(), torch.rand(2, 4).half(), torch.ones(3, 4)
    torch_npu._npu_matmul_add_fp32(x, weight, total)
    expected = 1 + sum(torch.outer(a.double(), b.double()) for a, b in zip(x, weight))
    assert_rounded(total, expected, torch.float32)


X, CACHE = torch.ones(2, 8), torch.zeros(1, 4, 1, 8)


def write(rows, slots):
    torch_npu._npu_reshape_and_cache_siso(rows[:, None], CACHE, torch.tensor(slots).int())


def rotate(positions, head_size=8, neox=True):
    torch_npu._npu_rotary_embedding(torch.tensor(positions), X, X, head_size, X, neox)


BROKEN_RULES = {
    "gamma must be torch.float16": lambda: torch_npu.npu_rms_norm(X.half(), X[0].bfloat16()),
    "gamma must have shape": lambda: torch_npu.npu_rms_norm(X, X[0, :1]),
    "x2 must have shape": lambda: torch_npu.npu_add_rms_norm(X, X[:1], X[0]),
    "positions must be from 0 to 1": lambda: rotate([0, 2]),
    "beyond the cache": lambda: write(X, [0, 4]),
    "need as many slots": lambda: write(X, [0]),
    "key_cache must be torch.float16": lambda: write(X.half(), [0, 1]),
    "k must be torch.int32": lambda: torch_npu.npu_top_k_top_p(X, X[:, 0], X[:, 0].long()),
    "max_size must be positive": lambda: torch_npu.npu_prefetch(X, None, 0),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_named_with_its_operator(rule):
    with pytest.raises(ContractError, match=rf"^_?npu_\w+: .*{rule}"):
        BROKEN_RULES[rule]()


def test_interleaved_partial_rotary_is_refused():
    with pytest.raises(NotEmulated, match="interleaved"):
        rotate([0, 1], head_size=16, neox=False)


def keep_1025():
    return torch_npu.npu_top_k_top_p(torch.ones(1, 1025), X[0, :1], torch.tensor([1025]).int())


@pytest.mark.releases("<0.23")
def test_top_k_is_limited_before_cann_9():
    with pytest.raises(ContractError, match="npu_top_k_top_p: k must be from 1 to 1024"):
        keep_1025()


@pytest.mark.releases(">=0.23")
def test_top_k_has_no_limit_from_cann_9_on():
    assert keep_1025().isfinite().any()
