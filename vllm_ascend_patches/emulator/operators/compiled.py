"""The kernels of vllm-ascend's own extension, which torch_npu does not have."""

from __future__ import annotations

import torch
import torch.distributed as dist
from torch import Tensor

from .. import collectives
from . import lora, mlapo
from .contract import require, require_dtype, require_halves, require_range, require_shape
from .experts import grouped_matmul, swiglu_quant_of_lists
from .mc2 import exchange
from .quantization import quantize_rows
from .registry import Function, bind, refusing
from .sorting import sort_by_local_expert, sort_slots, weighted_sum

# vllm-ascend registers meta functions for these when it loads the extension.
_DECLARED_ONLY = (
    "get_masked_input_and_mask(Tensor input, int org_vocab_start_index, int org_vocab_end_index, "
    "int num_org_vocab_padding, int added_vocab_start_index, int added_vocab_end_index) "
    "-> (Tensor, Tensor)",
)


def _dispatch_ffn_combine(
    operator: str,
    x: Tensor,
    weight1: Tensor,
    weight2: Tensor,
    expert_idx: Tensor,
    scale1: Tensor,
    scale2: Tensor,
    probs: Tensor,
    group: str,
    max_output_size: int,
    out: Tensor,
) -> Tensor:
    """The whole W8A8 layer. Expert p lives on rank p // len(weight1)."""
    ranks = collectives.group_named(group)
    require_halves(x=x, out=out)
    require_dtype(torch.int32, expert_idx=expert_idx)
    require_dtype(torch.float32, probs=probs)
    require_shape(None, None, x=x)
    require_shape(*x.shape, out=out)
    require_shape(len(x), None, expert_idx=expert_idx)
    require_shape(*expert_idx.shape, probs=probs)
    require_shape(None, x.shape[1], None, weight1=weight1)
    require_shape(len(weight1), weight1.shape[2] // 2, x.shape[1], weight2=weight2)
    experts = len(weight1) * ranks.size()
    require_range(0, experts - 1, expert_idx=expert_idx)

    slots, places = sort_slots(expert_idx)
    sent = torch.bincount(expert_idx.flatten(), minlength=experts).view(ranks.size(), -1)
    received = torch.empty_like(sent)
    with collectives.fused(operator, ranks):
        dist.all_to_all_single(received, sent, group=ranks)
        arrived = exchange(x[slots // expert_idx.shape[1]], sent, received, ranks)
        order, arrival_places = sort_by_local_expert(received)
        rows, scales = quantize_rows(arrived[order])
        ends = received.sum(0).cumsum(0)
        first, second = _unpacked(scale1, weight1), _unpacked(scale2, weight2)
        rows, scales, _ = swiglu_quant_of_lists(rows, [weight1], [first], scales, ends)
        (rows,) = grouped_matmul(
            [rows], [weight2], [second], [scales], ends, 2, 0, 0, torch.float16
        )
        rows = exchange(rows[arrival_places], received, sent, ranks)
    require(len(arrived) <= max_output_size, "more rows arrive than max_output_size")
    return out.copy_(weighted_sum(rows[places.view_as(expert_idx)].float(), probs))


def _unpacked(scale: Tensor, weight: Tensor) -> Tensor:
    """Each int64 holds the bits of a float32."""
    require_dtype(torch.int64, scale=scale)
    require(scale.numel() == len(weight) * weight.shape[2], "there must be one scale a column")
    return scale.int().view(torch.float32).reshape(len(weight), -1)


def kernels() -> dict[str, Function]:
    """By schema, as csrc/torch_binding.cpp declares them."""
    functions: dict[str, Function] = {
        "grouped_matmul_swiglu_quant_weight_nz_tensor_list(Tensor x, Tensor[] weight, "
        "Tensor[] weight_scale, Tensor x_scale, Tensor group_list, *, Tensor? bias=None, "
        "Tensor? offset=None) -> (Tensor, Tensor, Tensor)": swiglu_quant_of_lists,
        "dispatch_ffn_combine(Tensor x, Tensor weight1, Tensor weight2, Tensor expert_idx, "
        "Tensor scale1, Tensor scale2, Tensor probs, str group, int max_output_size, "
        "Tensor! out) -> Tensor": _dispatch_ffn_combine,
        mlapo.SCHEMA: mlapo.mla_preprocess,
        **lora.KERNELS,
    }
    bound = {
        schema: bind(torch._C.parse_schema(schema), function, refuse_others=True)
        for schema, function in functions.items()
    }
    return {**bound, **{schema: refusing(schema.partition("(")[0]) for schema in _DECLARED_ONLY}}
