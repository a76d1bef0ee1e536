"""The kernels of vllm-ascend's own extension, which torch_npu does not have."""

from __future__ import annotations

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from vllm_ascend_patches.plan.installation import is_release

from .. import collectives
from . import lora, mlapo, shapes
from .contract import (
    emulated_only,
    require,
    require_dtype,
    require_halves,
    require_range,
    require_shape,
)
from .experts import grouped_matmul, swiglu_quant_of_lists
from .gating import compiled_gating_top_k
from .mc2 import exchange
from .norms import add_rms_norm_bias
from .quantization import quantize_rows
from .registry import Function, bind, refusing
from .sorting import init_routing_v2, sort_by_local_expert, sort_slots, weighted_sum

# vllm-ascend registers meta functions for these when it loads the extension.
_DECLARED_ONLY = (
    "get_masked_input_and_mask(Tensor input, int org_vocab_start_index, int org_vocab_end_index, "
    "int num_org_vocab_padding, int added_vocab_start_index, int added_vocab_end_index) "
    "-> (Tensor, Tensor)",
)
_GATING = (
    "moe_gating_top_k(Tensor x, int k, int k_group, int group_count, int group_select_mode, "
    "int renorm, int norm_type, bool out_flag, float routed_scaling_factor, float eps, "
    "Tensor? bias_opt=None) -> (Tensor, Tensor, Tensor)"
)
_NORM = (
    "npu_add_rms_norm_bias(Tensor x1, Tensor x2, Tensor gamma, Tensor? beta=None, "
    "float epsilon=1e-6) -> (Tensor, Tensor, Tensor)"
)
_ROUTING = (
    "npu_moe_init_routing_custom(Tensor x, Tensor expert_idx, *, Tensor? scale=None, "
    "Tensor? offset=None, int active_num=-1, int expert_capacity=-1, int expert_num=-1, "
    "int drop_pad_mode=0, int expert_tokens_num_type=0, bool expert_tokens_num_flag=False, "
    "int quant_mode=0, int[2] active_expert_range=[], int row_idx_type=0) "
    "-> (Tensor, Tensor, Tensor, Tensor)"
)
_FUSED_LAYER = (
    "dispatch_ffn_combine(Tensor x, {0} weight1, {0} weight2, Tensor expert_idx, {0} scale1, "
    "{0} scale2, Tensor probs, str group, int max_output_size, Tensor! out) -> Tensor"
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


def _dispatch_ffn_combine_of_lists(operator: str, **call: Any) -> Tensor:
    """vllm-ascend passes lists of one stack."""
    for name in ("weight1", "weight2", "scale1", "scale2"):
        emulated_only(1, tensors_in_a_list=len(call[name]))
        (call[name],) = call[name]
    return _dispatch_ffn_combine(operator, **call)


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
        _GATING: compiled_gating_top_k,
        _NORM: add_rms_norm_bias,
        _ROUTING: init_routing_v2,
        **lora.KERNELS,
    }
    if is_release(">=0.12"):
        functions[mlapo.SCHEMA] = mlapo.mla_preprocess
    else:
        functions[mlapo.EARLIER_SCHEMA] = mlapo.without_inner_out
    if is_release(">=0.13"):
        functions[_FUSED_LAYER.format("Tensor[]")] = _dispatch_ffn_combine_of_lists
    else:
        functions[_FUSED_LAYER.format("Tensor")] = _dispatch_ffn_combine
    bound = {
        schema: bind(torch._C.parse_schema(schema), function, refuse_others=True)
        for schema, function in functions.items()
    }
    return {**bound, **{schema: refusing(schema.partition("(")[0]) for schema in _DECLARED_ONLY}}


def fakes() -> dict[str, Function]:
    """By name. The other kernels run only inside a custom op, where nothing traces them."""
    schema = torch._C.parse_schema(_NORM)
    return {schema.name: bind(schema, shapes.add_rms_norm, refuse_others=False)}
