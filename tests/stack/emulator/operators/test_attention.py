"""Every attention operator against one statement of causal attention, a query at a time."""

import itertools
import math

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used

HEADS, WIDTH, LATENT, BLOCK, SCALE = 4, 12, 8, 16, 0.3


def int32(values):
    return torch.tensor(values, dtype=torch.int32)


def triangle(size, dtype):
    return torch.ones(size, size).triu(1).to(dtype)


def split_rope(tensor):
    return tensor[..., :LATENT].contiguous(), tensor[..., LATENT:].contiguous()


class Batch:
    """Sequences whose last tokens are queries, both packed and scattered over a paged cache."""

    def __init__(self, query_lens, context_lens, dtype=torch.float32, *, mla=False):
        self.query_lens, self.context_lens = query_lens, context_lens
        self.kv_heads = 1 if mla else 2
        self.query = torch.randn(sum(query_lens), HEADS, WIDTH).to(dtype)
        self.keys = [torch.randn(n, self.kv_heads, WIDTH).to(dtype) for n in context_lens]
        self.values = [k[..., :LATENT] if mla else torch.randn_like(k) for k in self.keys]
        blocks = len(context_lens) * (max(context_lens) // BLOCK + 1)
        self.table = torch.randperm(blocks).int().view(len(context_lens), -1)
        self.key_cache, self.value_cache = self._scatter(self.keys), self._scatter(self.values)
        self.out = torch.zeros(len(self.query), HEADS, self.values[0].shape[2], dtype=dtype)

    def _scatter(self, contexts):
        cache = contexts[0].new_full((self.table.numel(), BLOCK, *contexts[0].shape[1:]), math.nan)
        for blocks, context in zip(self.table, contexts):
            for position, token in enumerate(context):
                cache[blocks[position // BLOCK], position % BLOCK] = token
        return cache

    def positions(self):
        for sequence, (queries, total) in enumerate(zip(self.query_lens, self.context_lens)):
            yield from ((sequence, position) for position in range(total - queries, total))

    def expected(self, reach=math.inf):
        values = torch.zeros(self.out.shape, dtype=torch.float64)
        log_sums = torch.zeros(HEADS, len(values), dtype=torch.float64)
        for row, (sequence, position) in enumerate(self.positions()):
            for head in range(HEADS):
                seen = (
                    slice(max(position - reach, 0), position + 1),
                    head // (HEADS // self.kv_heads),
                )
                scores = self.keys[sequence][seen].double() @ self.query[row, head].double()
                weights = (SCALE * scores).exp()
                values[row, head] = weights @ self.values[sequence][seen].double() / weights.sum()
                log_sums[head, row] = weights.sum().log()
        return values, log_sums

    def atb(self, **more):
        heads = {"num_heads": HEADS, "num_kv_heads": self.kv_heads}
        return {"query": self.query, "scale_value": SCALE, "out": self.out, **heads, **more}

    def paged(self, **more):
        pages = {"key_cache": self.key_cache, "block_table": self.table}
        return self.atb(**{"context_lens": int32(self.context_lens), **pages, **more})

    def fused(self, **more):
        return {
            "query": self.query,
            "key": self.key_cache.flatten(2),
            "value": self.value_cache.flatten(2),
            "atten_mask": triangle(2048, torch.int8),
            "actual_seq_lengths": list(itertools.accumulate(self.query_lens)),
            "actual_seq_lengths_kv": self.context_lens,
            "block_table": self.table,
            "block_size": BLOCK,
            "num_heads": HEADS,
            "num_key_value_heads": self.kv_heads,
            "scale": SCALE,
            "input_layout": "TND",
            "sparse_mode": 3,
            **more,
        }


def flash(batch, mask):
    packed = {"key": torch.cat(batch.keys), "value": torch.cat(batch.values)}
    torch_npu._npu_flash_attention(
        **batch.atb(mask=mask, seq_len=int32(batch.query_lens), **packed)
    )


def decode(batch, **changes):
    torch_npu._npu_paged_attention(**batch.paged(value_cache=batch.value_cache, **changes))


def ring(batch, start, end, log_sums, first):
    """Attend to tokens start to end of each context."""
    keys, values = (
        torch.cat([each[a:b] for each, a, b in zip(contexts, start, end)])
        for contexts in (batch.keys, batch.values)
    )
    lengths = int32([batch.query_lens, [b - a for a, b in zip(start, end)]])
    torch_npu.atb.npu_ring_mla(
        *split_rope(batch.query),
        *split_rope(keys),
        values,
        triangle(512, keys.dtype),
        lengths[0] if first and lengths[0].equal(lengths[1]) else lengths,
        HEADS,
        batch.kv_heads,
        pre_out=None if first else batch.out,
        prev_lse=None if first else log_sums,
        qk_scale=SCALE,
        kernel_type="kernel_type_high_precision",
        mask_type="mask_type_triu" if first else "no_mask",
        calc_type="calc_type_first_ring" if first else "calc_type_default",
        output=batch.out,
        softmax_lse=log_sums,
    )


def test_prefill(dtype, assert_rounded):
    batch = Batch([3, 1, 270], [3, 1, 270], dtype)
    hide = -math.inf if dtype == torch.float16 else 1
    flash(batch, torch.full((270, 270), hide, dtype=dtype).triu(1))
    assert_rounded(batch.out, batch.expected()[0], dtype)


def test_prefill_obeys_the_mask_that_it_is_given():
    batch = Batch([5], [5])
    flash(batch, 1 - torch.eye(5))
    torch.testing.assert_close(batch.out, batch.values[0].repeat_interleave(2, dim=1))


def test_prefill_after_a_cached_prefix(dtype, assert_rounded):
    batch = Batch([2, 260, 1], [35, 300, 1], dtype)
    more = {"mask": triangle(128, dtype), "seq_len": int32(batch.query_lens)}
    torch_npu._npu_flash_attention_qlens(**batch.paged(value_cache=batch.value_cache, **more))
    assert_rounded(batch.out, batch.expected()[0], dtype)


def test_chunked_prefill(dtype, assert_rounded):
    batch = Batch([1, 6, 4], [35, 20, 4], dtype)
    mask = -10000 * triangle(35, dtype)[[position for _, position in batch.positions()]]
    more = {"mask": mask, "seq_len": int32(batch.query_lens)}
    torch_npu._npu_paged_attention_splitfuse(**batch.paged(value_cache=batch.value_cache, **more))
    assert_rounded(batch.out, batch.expected()[0], dtype)


def test_decode(dtype, assert_rounded):
    batch = Batch([1, 1, 1], [35, 16, 1], dtype)
    decode(batch)
    assert_rounded(batch.out, batch.expected()[0], dtype)


@pytest.mark.releases(">=0.11")
def test_decode_with_a_workspace(assert_rounded):
    batch = Batch([1, 1], [35, 16])
    call = batch.paged(value_cache=batch.value_cache)
    decode(batch, workspace=torch_npu._npu_paged_attention_get_workspace(**call))
    assert_rounded(batch.out, batch.expected()[0], torch.float32)


def test_queries_that_pad_a_batch_are_undefined(assert_rounded):
    batch = Batch([1, 1], [5, 7], torch.float16)
    decode(batch, context_lens=int32([5]))
    assert_rounded(batch.out[0], batch.expected()[0][0], torch.float16)
    assert batch.out[1].isnan().all()
    assert take_used() == {Waiver.PADDED_QUERIES}


def test_mla_decode_in_its_three_forms(dtype, assert_rounded):
    batch = Batch([1, 1, 1], [35, 16, 1], dtype, mla=True)
    expected, _ = batch.expected()
    (query, query_rope), (latent, key_rope) = split_rope(batch.query), split_rope(batch.key_cache)

    torch_npu._npu_paged_attention_mla(**batch.paged(mla_vheadsize=LATENT))
    assert_rounded(batch.out, expected, dtype)

    result = torch_npu.atb.npu_multi_head_latent_attention(
        query, query_rope, latent, key_rope, batch.table, batch.context_lens, HEADS, SCALE, 1
    )
    assert_rounded(result, expected, dtype)

    latent, key_rope = latent.transpose(1, 2), key_rope.transpose(1, 2)
    result, _ = torch_npu.npu_fused_infer_attention_score(
        **batch.fused(
            query=query[:, :, None],
            query_rope=query_rope[:, :, None],
            key=latent,
            value=latent,
            key_rope=key_rope,
            input_layout="BNSD",
            sparse_mode=0,
            atten_mask=None,
            actual_seq_lengths=None,
        )
    )
    assert_rounded(result, expected[:, :, None], dtype)


def test_ring_mla_merges_chunks_into_whole_attention(assert_rounded):
    batch = Batch([3, 5, 2], [13, 5, 6], mla=True)
    log_sums = torch.empty(HEADS, 10)
    ring(batch, [10, 0, 4], [13, 5, 6], log_sums, first=True)
    ring(batch, [0, 0, 0], [8, 0, 4], log_sums, first=False)
    assert Waiver.RING_SHORT_CONTEXT not in take_used()
    ring(batch, [8, 0, 4], [10, 0, 4], log_sums, first=False)
    assert Waiver.RING_SHORT_CONTEXT in take_used()
    for actual, expected in zip((batch.out, log_sums), batch.expected()):
        assert_rounded(actual, expected, torch.float32)


def test_ring_mla_refuses_a_triangle_that_is_not_square():
    with pytest.raises(NotEmulated, match="more or fewer keys"):
        ring(Batch([3], [5], mla=True), [0], [5], torch.empty(HEADS, 3), first=True)


def test_fused_attention_takes_ends_for_packed_keys(dtype, assert_rounded):
    batch = Batch([3, 1, 6], [3, 1, 6], dtype)
    packed = {"key": torch.cat(batch.keys), "value": torch.cat(batch.values), "block_table": None}
    arguments = batch.fused(actual_seq_lengths_kv=[3, 4, 10], **packed)
    result, _ = torch_npu.npu_fused_infer_attention_score(**arguments)
    assert_rounded(result, batch.expected()[0], dtype)


def test_fused_attention_takes_lengths_for_paged_keys_and_can_write_out(dtype, assert_rounded):
    batch = Batch([1, 6, 4], [35, 20, 4], dtype)
    workspace = torch_npu._npu_fused_infer_attention_score_get_max_workspace(**batch.fused())
    torch_npu.npu_fused_infer_attention_score.out(
        **batch.fused(workspace=workspace, out=[batch.out, torch.empty(1)])
    )
    assert_rounded(batch.out, batch.expected()[0], dtype)


def test_fused_attention_can_put_the_heads_first(dtype, assert_rounded):
    batch = Batch([1, 1, 1], [35, 16, 1], dtype)
    expected = batch.expected()[0].transpose(0, 1)
    packed, _ = torch_npu.npu_fused_infer_attention_score(**batch.fused(input_layout="TND_NTD"))
    assert_rounded(packed, expected, dtype)
    decode = batch.fused(query=batch.query[:, :, None], input_layout="BNSD_NBSD")
    result, _ = torch_npu.npu_fused_infer_attention_score(**decode)
    assert_rounded(result, expected[:, :, None], dtype)


def test_a_band_reaches_pre_tokens_before_the_querys_own(dtype, assert_rounded):
    batch = Batch([1, 300, 4], [35, 320, 4], dtype)
    band = batch.fused(sparse_mode=4, pre_tokens=7, next_tokens=0)
    result, _ = torch_npu.npu_fused_infer_attention_score(**band)
    assert_rounded(result, batch.expected(reach=7)[0], dtype)


@pytest.mark.releases(">=0.11")
def test_a_sink_takes_its_share_of_the_softmax(dtype, assert_rounded):
    batch, sinks = Batch([1, 6], [35, 20], dtype), torch.randn(HEADS).to(dtype)
    in_v2 = {
        "actual_seq_lengths": "actual_seq_qlen",
        "actual_seq_lengths_kv": "actual_seq_kvlen",
        "num_heads": "num_query_heads",
        "scale": "softmax_scale",
    }
    call = {in_v2.get(name, name): value for name, value in batch.fused().items()}
    result, _ = torch_npu.npu_fused_infer_attention_score_v2(**call, learnable_sink=sinks)
    values, log_sums = batch.expected()
    sums = log_sums.T.exp()
    assert_rounded(result, values * (sums / (sums + sinks.double().exp()))[..., None], dtype)
    with pytest.raises(NotEmulated, match="key_quant_mode"):
        torch_npu.npu_fused_infer_attention_score_v2(**call, key_quant_mode=1)


@pytest.mark.releases(">=0.11")
def test_the_parts_of_a_context_are_joined_by_their_log_sums(assert_rounded):
    batch = Batch([1], [9])
    sums, parts = [], []
    for key, value in zip(batch.keys[0].split(5), batch.values[0].split(5)):
        packed = {"key": key, "value": value, "actual_seq_lengths_kv": [len(key)]}
        unmasked = {"block_table": None, "atten_mask": None, "sparse_mode": 0}
        call = batch.fused(**packed, **unmasked, softmax_lse_flag=True)
        part, log_sums = torch_npu.npu_fused_infer_attention_score(**call)
        parts.append(part[0])
        sums.append(log_sums.flatten())
    joined, _ = torch_npu.npu_attention_update(sums, parts, 0)
    assert_rounded(joined, batch.expected()[0][0], torch.float32)
    with pytest.raises(ContractError, match="1 to 16 parts"):
        torch_npu.npu_attention_update(sums * 9, parts * 9, 0)


def fused(batch, **changes):
    torch_npu.npu_fused_infer_attention_score(**batch.fused(**changes))


BROKEN_RULES = {
    "mask must cover": lambda batch: flash(batch, torch.zeros(0, 0)),
    "query must have shape": lambda batch: decode(batch, num_heads=2),
    "block_table must be torch.int32": lambda batch: decode(batch, block_table=batch.table.long()),
    "block_table must be from 0": lambda batch: decode(batch, block_table=batch.table - 2),
    "a row for each sequence": lambda batch: decode(batch, block_table=batch.table[:1]),
    "longer than its row": lambda batch: decode(batch, context_lens=int32([17, 1])),
    "add up to 3, but 2": lambda batch: fused(batch, actual_seq_lengths=[1, 3]),
    r"shape \[2048, 2048\]": lambda batch: fused(batch, atten_mask=triangle(128, torch.bool)),
    "above its diagonal": lambda batch: fused(batch, atten_mask=~triangle(2048, torch.bool)),
    "more queries than tokens": lambda batch: fused(batch, actual_seq_lengths=[2, 2]),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_named_with_its_operator(rule):
    with pytest.raises(ContractError, match=rf"^_?npu_\w+: .*{rule}"):
        BROKEN_RULES[rule](Batch([1, 1], [1, 1]))


def test_a_decode_without_a_mask_ignores_pre_tokens(dtype, assert_rounded):
    """The manual says so twice: for one query a sequence, and for sparse_mode 0 without a mask."""
    batch = Batch([1, 1, 1], [35, 16, 1], dtype)
    unmasked = {"sparse_mode": 0, "atten_mask": None, "actual_seq_lengths": [1, 1, 1]}
    result, _ = torch_npu.npu_fused_infer_attention_score(
        **batch.fused(
            query=batch.query.view(3, 1, -1), input_layout="BSH", pre_tokens=4, **unmasked
        )
    )
    assert_rounded(result, batch.expected()[0].view(3, 1, -1), dtype)


def test_a_decode_leaves_out_what_its_mask_hides(dtype, assert_rounded):
    batch, hidden = Batch([1, 1], [35, 16], dtype), [20, 0]
    mask = torch.arange(batch.table.shape[1] * BLOCK) < torch.tensor(hidden).view(2, 1, 1, 1)
    call = batch.fused(query=batch.query[:, :, None], input_layout="BNSD", sparse_mode=0)
    result, _ = torch_npu.npu_fused_infer_attention_score(**{**call, "atten_mask": mask})
    batch.keys[0], batch.values[0] = batch.keys[0][20:], batch.values[0][20:]
    batch.context_lens = [15, 16]
    assert_rounded(result, batch.expected()[0][:, :, None], dtype)
    with pytest.raises(ContractError, match="cover the whole block table"):
        torch_npu.npu_fused_infer_attention_score(**{**call, "atten_mask": mask[..., :35]})


@pytest.mark.parametrize("change", [{"pre_tokens": 4}, {"next_tokens": 1, "sparse_mode": 4}])
def test_a_window_with_a_mask_is_refused(change):
    with pytest.raises(NotEmulated, match=next(iter(change))):
        fused(Batch([1], [1]), **change)
