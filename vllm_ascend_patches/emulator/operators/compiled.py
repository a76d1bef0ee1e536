"""The kernels of vllm-ascend's own extension, which torch_npu does not have."""

from __future__ import annotations

import torch
from torch import Tensor

from vllm_ascend_patches.plan.installation import is_release

from . import fused_layer, lora, mlapo, shapes
from .cache import transpose_by_block
from .contract import emulated_only
from .experts import dequant_swiglu_quant, grouped_matmul_swiglu_quant, swiglu_quant_of_lists
from .gating import compiled_gating_top_k
from .misc import filter_logits
from .norms import add_rms_norm_bias, gemma_rms_norm
from .registry import Function, bind, refusing
from .sorting import init_routing_v2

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
_TRANSPOSE = (
    "transpose_kv_cache_by_block(Tensor[] kCache, Tensor[] vCache, Tensor blockIDs, "
    "int blockSize, int headNum, int headDim, int splitNum, int layerNum) -> ()"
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
_SWIGLU = (
    "grouped_matmul_swiglu_quant_weight_nz{0}(Tensor x, {1} weight, {1} weight_scale, "
    "Tensor x_scale, Tensor group_list, *, Tensor? bias=None, Tensor? offset=None{2}) "
    "-> (Tensor, Tensor, Tensor)"
)
_DEQUANTIZED_SWIGLU = (
    "npu_dequant_swiglu_quant(Tensor x, *, Tensor? weight_scale=None, "
    "Tensor? activation_scale=None, Tensor? bias=None, Tensor? quant_scale=None, "
    "Tensor? quant_offset=None, Tensor? group_index=None, bool activate_left=True, "
    "int quant_mode=0, int swiglu_mode=0, float clamp_limit=0.0, float glu_alpha=1.0, "
    "float glu_bias=0.0) -> (Tensor, Tensor)"
)
_GEMMA_NORM = "npu_gemma_rms_norm(Tensor x, Tensor gamma, float epsilon=1e-6) -> (Tensor, Tensor)"
_TOP_K_TOP_P = "npu_apply_top_k_top_p(Tensor logits, Tensor? p=None, Tensor? k=None) -> Tensor"


def _dequantized_swiglu(
    x: Tensor,
    weight_scale: Tensor,
    activation_scale: Tensor | None,
    group_index: Tensor | None,
    activate_left: bool,
    quant_mode: int,
    swiglu_mode: int,
) -> tuple[Tensor, Tensor]:
    """Without a clamp both modes are the plain SwiGLU, as upstream's own test of it has them."""
    emulated_only(0, 1, swiglu_mode=swiglu_mode)
    scales = weight_scale.reshape(-1, x.shape[-1])
    return dequant_swiglu_quant(x, scales, activation_scale, group_index, activate_left, quant_mode)


def kernels() -> dict[str, Function]:
    """By schema, as csrc/torch_binding.cpp declares them."""
    limit = ", float swiglu_limit=0.0" if is_release(">=0.23") else ""
    functions: dict[str, Function] = {
        _SWIGLU.format("_tensor_list", "Tensor[]", limit): swiglu_quant_of_lists,
        _GATING: compiled_gating_top_k,
        _NORM: add_rms_norm_bias,
        _ROUTING: init_routing_v2,
        **lora.KERNELS,
        **fused_layer.kernel(),
    }
    if is_release(">=0.12"):
        functions[mlapo.SCHEMA] = mlapo.mla_preprocess
    else:
        functions[mlapo.EARLIER_SCHEMA] = mlapo.without_inner_out
    if is_release(">=0.13"):
        functions[fused_layer.DECODE_SCHEMA] = fused_layer.dispatch_gmm_combine_decode
    if is_release(">=0.18"):
        functions[_GEMMA_NORM] = gemma_rms_norm
        functions[_TOP_K_TOP_P] = filter_logits
        functions[_TRANSPOSE] = transpose_by_block
    if is_release(">=0.23"):
        functions[_SWIGLU.format("", "Tensor", limit)] = grouped_matmul_swiglu_quant
        functions[_DEQUANTIZED_SWIGLU] = _dequantized_swiglu
    bound = {
        schema: bind(torch._C.parse_schema(schema), function, refuse_others=True)
        for schema, function in functions.items()
    }
    return {**bound, **{schema: refusing(schema.partition("(")[0]) for schema in _DECLARED_ONLY}}


def fakes() -> dict[str, Function]:
    """By name. The other kernels run only inside a custom op, where nothing traces them."""
    by_schema: dict[str, Function] = {_NORM: shapes.add_rms_norm}
    if is_release(">=0.18"):
        by_schema[_GEMMA_NORM] = shapes.gemma_rms_norm
    schemas = [(torch._C.parse_schema(text), fake) for text, fake in by_schema.items()]
    return {each.name: bind(each, fake, refuse_others=False) for each, fake in schemas}
