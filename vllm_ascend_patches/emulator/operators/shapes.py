"""Output shapes and dtypes for torch.compile. Nothing here may branch on the number of tokens."""

from __future__ import annotations

import torch
from torch import Tensor

from .mc2 import Dispatched, Layout
from .registry import fakes


def _like(tensor: Tensor) -> Tensor:
    return tensor.new_empty(tensor.shape)


def _rstd(x: Tensor, gamma: Tensor) -> Tensor:
    return x.new_empty(*x.shape[: -gamma.dim()], *[1] * gamma.dim(), dtype=torch.float32)


@fakes("_npu_rotary_embedding", "_npu_reshape_and_cache", "npu_prefetch")
def nothing() -> None:
    return None


@fakes("npu_format_cast")
def format_cast(input: Tensor) -> Tensor:
    return _like(input)


@fakes("npu_rms_norm")
def rms_norm(input: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    return _like(input), _rstd(input, gamma)


def gemma_rms_norm(x: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    return rms_norm(x, gamma)


@fakes("npu_add_rms_norm")
def add_rms_norm(x1: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    return _like(x1), _rstd(x1, gamma), _like(x1)


@fakes("npu_quantize")
def quantize(input: Tensor) -> Tensor:
    return input.new_empty(input.shape, dtype=torch.int8)


@fakes("npu_add_rms_norm_quant")
def add_rms_norm_quant(x1: Tensor) -> tuple[Tensor, ...]:
    return quantize(x1), quantize(x1), _like(x1)


@fakes("npu_apply_rotary_pos_emb")
def apply_rotary_pos_emb(query: Tensor, key: Tensor) -> tuple[Tensor, ...]:
    return _like(query), _like(key)


@fakes("npu_interleave_rope")
def interleave_rope(x: Tensor) -> Tensor:
    return _like(x)


@fakes("npu_swiglu")
def swiglu(input: Tensor, dim: int) -> Tensor:
    return _like(input.narrow(dim, 0, input.shape[dim] // 2))


@fakes("npu_grouped_matmul")
def grouped_matmul(
    x: list[Tensor], weight: list[Tensor], output_dtype: torch.dtype | None
) -> list[Tensor]:
    return [x[0].new_empty(x[0].shape[0], weight[0].shape[-1], dtype=output_dtype)]


@fakes("npu_dynamic_quant")
def dynamic_quant(input: Tensor) -> tuple[Tensor, ...]:
    return quantize(input), input.new_empty(input.shape[:-1], dtype=torch.float32)


@fakes("npu_add_rms_norm_dynamic_quant")
def add_rms_norm_dynamic_quant(x1: Tensor) -> tuple[Tensor, ...]:
    rows, scales = dynamic_quant(x1)
    return rows, _like(rows), _like(x1), scales, _like(scales)


@fakes("npu_quant_matmul")
def quant_matmul(x1: Tensor, x2: Tensor, output_dtype: torch.dtype | None) -> Tensor:
    return x1.new_empty(x1.shape[0], x2.shape[1], dtype=output_dtype)


@fakes("npu_dequant_swiglu_quant")
def dequant_swiglu_quant(x: Tensor) -> tuple[Tensor, ...]:
    return dynamic_quant(swiglu(x, -1))


@fakes("npu_grouped_matmul_swiglu_quant")
def grouped_matmul_swiglu_quant(x: Tensor, weight: Tensor) -> tuple[Tensor, ...]:
    rows, scales = dynamic_quant(x.new_empty(x.shape[0], weight.shape[2] // 2))
    return rows, scales, _like(scales)


@fakes("npu_moe_gating_top_k_softmax")
def gating_top_k_softmax(x: Tensor, k: int) -> tuple[Tensor, ...]:
    ids = x.new_empty(x.shape[0], k, dtype=torch.int32)
    return x.new_empty(ids.shape), ids, _like(ids)


@fakes("npu_moe_gating_top_k")
def gating_top_k(x: Tensor, k: int) -> tuple[Tensor, ...]:
    return *gating_top_k_softmax(x, k)[:2], x.new_empty(x.shape, dtype=torch.float32)


@fakes("npu_moe_init_routing")
def init_routing(x: Tensor, expert_idx: Tensor, active_num: int) -> tuple[Tensor, ...]:
    tokens = torch.sym_min(x.shape[0], active_num)
    places = expert_idx.new_empty(expert_idx.numel())
    return x.new_empty(tokens * expert_idx.shape[1], x.shape[1]), places, _like(places)


@fakes("npu_moe_compute_expert_tokens")
def compute_expert_tokens(sorted_expert_for_source_row: Tensor, num_expert: int) -> Tensor:
    return sorted_expert_for_source_row.new_empty(num_expert)


@fakes("npu_moe_finalize_routing")
def finalize_routing(
    expanded_permuted_rows: Tensor, scales: Tensor | None, expanded_src_to_dst_row: Tensor
) -> Tensor:
    return token_unpermute(expanded_permuted_rows, expanded_src_to_dst_row, scales)


@fakes("npu_moe_init_routing_v2")
def init_routing_v2(
    x: Tensor, expert_idx: Tensor, quant_mode: int, active_expert_range: list[int]
) -> tuple[Tensor, ...]:
    slots, (start, end) = expert_idx.numel(), active_expert_range
    return (
        x.new_empty(slots, x.shape[1], dtype=torch.int8 if quant_mode == 1 else x.dtype),
        x.new_empty(slots, dtype=torch.int32),
        x.new_empty(end - start, dtype=torch.int64),
        x.new_empty(slots, dtype=torch.float32),
    )


@fakes("npu_moe_token_permute")
def token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None
) -> tuple[Tensor, ...]:
    rows = tokens.new_empty(indices.numel(), tokens.shape[1])
    return _like(rows[: num_out_tokens or None]), rows.new_empty(rows.shape[0], dtype=torch.int32)


@fakes("npu_moe_token_unpermute")
def token_unpermute(
    permuted_tokens: Tensor, sorted_indices: Tensor, probs: Tensor | None
) -> Tensor:
    tokens = (sorted_indices if probs is None else probs).shape[0]
    return permuted_tokens.new_empty(tokens, permuted_tokens.shape[1])


@fakes("npu_moe_distribute_dispatch", "npu_moe_distribute_dispatch_v2")
def dispatch(
    operator: str,
    x: Tensor,
    expert_ids: Tensor,
    ep_world_size: int,
    moe_expert_num: int,
    tp_world_size: int,
    quant_mode: int,
    global_bs: int,
) -> Dispatched:
    layout = Layout.of(operator, expert_ids, ep_world_size, moe_expert_num, global_bs)
    return (
        x.new_empty(layout.capacity, x.shape[1], dtype=torch.int8 if quant_mode else x.dtype),
        x.new_empty(layout.capacity, dtype=torch.float32),
        x.new_empty(layout.handle_size, dtype=torch.int32),
        x.new_empty(layout.local_experts, dtype=torch.int64),
        x.new_empty(moe_expert_num, dtype=torch.int32),
        x.new_empty(tp_world_size, dtype=torch.int32),
        x.new_empty(0, dtype=torch.float32),
    )


@fakes("npu_moe_distribute_combine", "npu_moe_distribute_combine_v2")
def combine(expand_x: Tensor, expert_ids: Tensor) -> Tensor:
    return expand_x.new_empty(expert_ids.shape[0], expand_x.shape[1])


@fakes("npu_kv_rmsnorm_rope_cache")
def kv_rmsnorm_rope_cache(kv: Tensor, k_cache: Tensor, ckv_cache: Tensor) -> tuple[Tensor, ...]:
    rows = (kv.new_empty(*kv.shape[:-1], each.shape[-1]) for each in (k_cache, ckv_cache))
    return _like(k_cache), _like(ckv_cache), *rows


@fakes("npu_fused_infer_attention_score")
def fused_infer_attention_score(query: Tensor) -> tuple[Tensor, ...]:
    return _like(query), query.new_empty(1, dtype=torch.float32)
