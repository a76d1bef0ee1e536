"""Multi-head latent attention, as ATB has it."""

from __future__ import annotations

import torch
from torch import Tensor

from .attention import attend, paged_attention, require_triangle, split_sequences
from .contract import (
    NotEmulated,
    emulated_only,
    require,
    require_dtype,
    require_halves,
    require_shape,
)
from .registry import emulates
from .waivers import Waiver, waive


@emulates("_npu_paged_attention_mla")
def paged_attention_mla(
    query: Tensor,
    key_cache: Tensor,
    num_kv_heads: int,
    num_heads: int,
    scale_value: float,
    block_table: Tensor,
    context_lens: Tensor,
    mla_vheadsize: int,
    out: Tensor,
) -> None:
    """A token's value is the front of its key."""
    waive(Waiver.MLA_WIDTHS, (mla_vheadsize, key_cache.shape[-1]) != (512, 576))
    values = key_cache[..., :mla_vheadsize]
    paged_attention(
        query,
        key_cache,
        values,
        num_kv_heads,
        num_heads,
        scale_value,
        block_table,
        context_lens,
        out,
    )


@emulates("npu_multi_head_latent_attention")
def multi_head_latent_attention(
    q_nope: Tensor,
    q_rope: Tensor,
    ctkv: Tensor,
    k_rope: Tensor,
    block_tables: Tensor,
    context_lens: list[int],
    q_headnum: int,
    qk_scale: float,
    kv_headnum: int,
) -> Tensor:
    require_halves(q_nope=q_nope, q_rope=q_rope, ctkv=ctkv, k_rope=k_rope)
    require(ctkv.shape[1] <= 128, "the block size must be at most 128")
    query, keys = torch.cat([q_nope, q_rope], -1), torch.cat([ctkv, k_rope], -1)
    lengths, out = torch.tensor(context_lens), q_nope.new_empty(q_nope.shape)
    paged_attention_mla(
        query, keys, kv_headnum, q_headnum, qk_scale, block_tables, lengths, ctkv.shape[-1], out
    )
    return out


@emulates("npu_ring_mla.out")
def ring_mla(
    q_nope: Tensor,
    q_rope: Tensor,
    k_nope: Tensor,
    k_rope: Tensor,
    value: Tensor,
    mask: Tensor,
    seqlen: Tensor,
    head_num: int,
    kv_head_num: int,
    pre_out: Tensor | None,
    prev_lse: Tensor | None,
    qk_scale: float,
    kernel_type: str | None,
    mask_type: str | None,
    input_layout: str | None,
    calc_type: str | None,
    output: Tensor,
    softmax_lse: Tensor,
) -> tuple[Tensor, Tensor]:
    """Attends to one chunk of each context, and merges that with the chunks before."""
    emulated_only("kernel_type_high_precision", kernel_type=kernel_type)
    emulated_only("no_mask", "mask_type_triu", mask_type=mask_type)
    emulated_only(None, "type_bsnd", input_layout=input_layout)
    emulated_only("calc_type_first_ring", "calc_type_default", calc_type=calc_type)
    require_halves(q_nope=q_nope, q_rope=q_rope, k_nope=k_nope, k_rope=k_rope, value=value)
    require_dtype(q_nope.dtype, pre_out=pre_out, output=output)
    require_dtype(torch.float32, prev_lse=prev_lse, softmax_lse=softmax_lse)
    require_shape(len(q_nope), head_num, None, q_nope=q_nope, q_rope=q_rope)
    require_shape(len(k_nope), kv_head_num, None, k_nope=k_nope, k_rope=k_rope, value=value)
    require_shape(len(q_nope), head_num, value.shape[2], pre_out=pre_out, output=output)
    require_shape(head_num, len(q_nope), prev_lse=prev_lse, softmax_lse=softmax_lse)
    is_first = calc_type == "calc_type_first_ring"
    require(
        (pre_out is None) == (prev_lse is None) == is_first,
        "pre_out and prev_lse must be given in every ring but the first",
    )
    widths = q_nope.shape[2], q_rope.shape[2], value.shape[2]
    waive(Waiver.MLA_WIDTHS, widths != (128, 64, 128))
    causal = mask_type == "mask_type_triu"
    if causal:
        waive(Waiver.RING_MASK_BATCH, mask.dim() == 3)
        for each in mask if mask.dim() == 3 else [mask]:
            require_triangle(each, 512)

    query_lens, key_lens = _ring_lengths(seqlen, len(q_nope))
    if causal and query_lens != key_lens:
        raise NotEmulated("a mask over more or fewer keys than queries is not emulated")
    sequences = zip(
        split_sequences(torch.cat([q_nope, q_rope], -1), query_lens),
        split_sequences(torch.cat([k_nope, k_rope], -1), key_lens),
        split_sequences(value, key_lens),
    )
    results = [attend(*each, qk_scale, causal=causal) for each in sequences]
    result, log_sums = (torch.cat(parts) for parts in zip(*results))
    if pre_out is not None and prev_lse is not None:
        both = torch.stack([prev_lse.T, log_sums])
        earlier_share, share = both.softmax(0)[..., None]
        result, log_sums = pre_out * earlier_share + result * share, both.logsumexp(0)
    return output.copy_(result), softmax_lse.copy_(log_sums.T)


def _ring_lengths(seqlen: Tensor, queries: int) -> tuple[list[int], list[int]]:
    both = seqlen.expand(2, -1) if seqlen.dim() == 1 else seqlen
    require_shape(2, None, seqlen=both)
    query_lens, key_lens = both
    require(query_lens > 0, "every sequence must have a query")
    require(query_lens.sum() == queries, "seqlen must cover every query")
    waive(Waiver.RING_SHORT_CONTEXT, bool(((key_lens > 0) & (key_lens < query_lens)).any()))
    return query_lens.tolist(), key_lens.tolist()
