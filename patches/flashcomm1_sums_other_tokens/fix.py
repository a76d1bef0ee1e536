"""Upstream: FlashComm1 gives each TP rank other tokens, but adapts only layers of certain names.
Right: between two attention layers nothing is summed over TP ranks, or cut over them.
Fix: blocks skip their own all-reduce, shared experts stay whole, and attention gathers tokens.
"""

import re
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, after, wraps

_MODELS = "vllm.model_executor.models"
# Upstream knows only "shared_experts". Hunyuan's has no name at all.
_OF_A_SHARED_EXPERT = re.compile(r"\.shared_(expert|mlp)\.|^\.(gate_up|down)_proj$")
_NAMELESS = ("dots1", "olmoe", "phimoe")  # their attention's matrices, before vLLM 0.12


@after(f"{_MODELS}.dots1:Dots1MoE.__init__", releases="<0.23")
@after(f"{_MODELS}.hunyuan_v1:HunYuanSparseMoeBlock.__init__", releases="<0.23")
@after(f"{_MODELS}.kimi_linear:KimiMoE.__init__", releases=">=0.12,<0.23")
@after(f"{_MODELS}.minimax_m2:MiniMaxM2MoE.__init__", releases=">=0.12,<0.23")
@after(f"{_MODELS}.step3_text:FusedMoEBlock.__init__", releases="<0.23")
def leave_nothing_to_sum(block: Any) -> None:
    """Each rank gets the complete output for its tokens. Only the all-reduce reads this size."""
    from vllm_ascend.utils import enable_sp

    if enable_sp():
        block.tp_size = 1


@wraps("vllm_ascend.ops.linear_op:get_parallel_op")
def adapt_other_names(
    original: Function, disable_tp: bool, prefix: str, layer: Any, direct: str
) -> Any:
    from vllm_ascend.ops.linear_op import SequenceColumnParallelOp
    from vllm_ascend.utils import enable_sp

    if _OF_A_SHARED_EXPERT.search(prefix) and enable_sp():
        disable_tp = True
    operation, rank, size = original(disable_tp, prefix, layer, direct)
    if prefix.endswith(".self_attn.gate_proj") and enable_sp():
        operation = SequenceColumnParallelOp(layer)
    return operation, rank, size


@after("runner.load_model", releases="<0.12")
def adapt_nameless_attention(runner: Any) -> None:
    """It must gather the tokens before its first matrix, and share them out after its last."""
    from vllm_ascend.ops.linear_op import SequenceColumnParallelOp, SequenceRowParallelOp
    from vllm_ascend.utils import enable_sp

    config = runner.vllm_config
    if config.model_config.hf_config.model_type not in _NAMELESS or not enable_sp(config):
        return
    for name, layer in runner.get_model().named_modules():
        if name.endswith(".qkv_proj"):
            layer.custom_op = SequenceColumnParallelOp(layer)
        elif name.endswith(".o_proj"):
            layer.custom_op = SequenceRowParallelOp(layer)
            config.compilation_config.static_forward_context[name] = layer
        else:
            continue
        layer.prefix = name
        layer.custom_op.update_attrs()
