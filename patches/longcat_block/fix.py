"""Upstream: LongCat-Flash's block fits neither its attention nor vllm-ascend's MoE layer.
Right: a zero expert returns its input, so it needs no weights and no communication.
Fix: the block routes and adds the zero experts' share. Its layer runs the real experts alone.
"""

import inspect
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, replaces, wraps

_MODELS = "vllm.model_executor.models"
_IS_LONGCAT = Switch()


@before("vllm_config.__post_init__")
def count_blocks(config: Any) -> None:
    """transformers counts the attention layers, and a block has two."""
    model = config.model_config and config.model_config.hf_text_config
    if model and model.model_type == "longcat_flash" and model.num_hidden_layers > model.num_layers:
        model.num_hidden_layers = model.num_layers


@after(f"{_MODELS}.longcat_flash:LongcatMoe.__init__", releases="<0.18")
def leave_real_experts_to_the_layer(block: Any) -> None:
    layer, bias = block.experts, block.router.e_score_correction_bias
    bias.data = bias.data.float()  # the layer has cast it to fp16/bf16
    layer.e_score_correction_bias = None
    layer.zero_expert_num, layer.zero_expert_type = 0, None
    layer.custom_routing_function = _take_as_weighed
    _IS_LONGCAT.turn_on()


@replaces(f"{_MODELS}.longcat_flash:LongcatMoe.__init__", releases=">=0.18")
def build_on_a_plain_layer(block: Any, config: Any, **settings: Any) -> None:
    """Here vLLM's layer for zero experts routes with kernels that only CUDA has."""
    from vllm.model_executor.layers.fused_moe import FusedMoE
    from vllm.model_executor.models.longcat_flash import LongcatRouter

    torch.nn.Module.__init__(block)
    name = settings.pop("prefix")
    block.zero_expert_num = config.zero_expert_num
    block.routed_scaling_factor = config.routed_scaling_factor
    block.rounter_params_dtype = torch.float32  # as earlier releases spell it
    block.router = LongcatRouter(config, block.zero_expert_num, torch.float32, f"{name}.gate")
    if "reduce_results" in inspect.signature(FusedMoE.__init__).parameters:  # later it always does
        settings["reduce_results"] = True
    routing = {"renormalize": False, "custom_routing_function": _take_as_weighed}
    block.experts = FusedMoE(prefix=f"{name}.experts", **routing, **settings)


@before(f"{_MODELS}.longcat_flash:FlashDecoderLayer.__init__", releases=">=0.23")
def notice_longcat(layer: Any) -> None:
    _IS_LONGCAT.turn_on()


@wraps(f"{_MODELS}.utils:extract_layer_index", releases=">=0.23", when=_IS_LONGCAT)
def take_the_blocks_number(original: Function, name: str, num_attn_module: int = 1) -> Any:
    """vllm-ascend's MLA asks for one number, and a block's two attention layers have a second."""
    if num_attn_module == 1:
        name = name.partition(".self_attn.")[0]
    return original(name, num_attn_module)


def _take_as_weighed(hidden_states: Any, gating_output: Any, topk: int, **_: Any) -> Any:
    """Where a zero expert was chosen, a real one fills its place with a weight of 0."""
    weights, ids = gating_output.topk(topk, dim=-1)
    return weights.to(hidden_states.dtype), ids


@replaces(f"{_MODELS}.longcat_flash:LongcatMoe.forward")
def route_and_add_zero_experts(block: Any, hidden_states: Any) -> Any:
    router, layer = block.router, block.experts
    scores = router(hidden_states.to(block.rounter_params_dtype)).float().softmax(dim=-1)
    chosen = (scores + router.e_score_correction_bias).topk(layer.top_k, dim=-1).indices
    weights = torch.zeros_like(scores).scatter(1, chosen, scores.gather(1, chosen))
    weights = weights * block.routed_scaling_factor
    real = router.n_routed_experts - block.zero_expert_num
    routed = layer(hidden_states=hidden_states, router_logits=weights[:, :real].contiguous())
    unchanged = weights[:, real:].sum(dim=-1, keepdim=True).to(hidden_states.dtype)
    return routed + unchanged * hidden_states


@wraps(f"{_MODELS}.deepseek_v2:DeepseekV2MLAAttention.forward", releases="<0.18", when=_IS_LONGCAT)
def attend_unscaled(
    original: Function, layer: Any, positions: Any, hidden_states: Any, llama_4_scaling: Any = None
) -> Any:
    return original(layer, positions, hidden_states, llama_4_scaling)
