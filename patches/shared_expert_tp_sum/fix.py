"""Upstream: after MC2 or all-to-all the block's all-reduce is skipped, for the shared expert too.
Right: as in vLLM, the layer returns a partial sum, and the block all-reduces once in every step.
Fix: restore that rule. What depends on the step runs in a custom op, so no trace can freeze it.
"""

from typing import Any

import torch
from vllm.config import get_current_vllm_config
from vllm.distributed import get_tp_group
from vllm.forward_context import get_forward_context
from vllm.platforms import current_platform
from vllm.utils import direct_register_custom_op

from vllm_ascend_patches.moe import partial_sums
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, replaces, wraps
from vllm_ascend_patches.runtime.state import State

# Blocks that leave the all-reduce to the layer, by the setting that sizes their shared expert.
# Without one they add nothing, so a complete result can stay as it is and save the all-reduce.
_SHARED_EXPERT_SETTING = {
    "ernie4_5_moe": "moe_num_shared_experts",
    "glm4_moe": "n_shared_experts",
    "qwen2_moe": "shared_expert_intermediate_size",
    "qwen3_next": "shared_expert_intermediate_size",
}

_MODELS = "vllm.model_executor.models"
_WITH_TP_AND_EP = Switch()
_BLOCK_ADDS_A_PART = State[bool](__name__, "block_adds_a_part")  # on the layer
_BLOCK_ADDS_NOTHING = State[bool](__name__, "block_adds_nothing")  # on the layer


def _output_is_complete() -> bool:
    return partial_sums.is_complete(get_forward_context().moe_comm_method_name)


@after("moe_layer.__init__", releases="<0.11")
def note_shared_expert(layer: Any) -> None:
    config = getattr(get_current_vllm_config().model_config, "hf_text_config", None)
    setting = _SHARED_EXPERT_SETTING.get(getattr(config, "model_type", ""))
    _BLOCK_ADDS_NOTHING.set(layer, setting is not None and not getattr(config, setting, None))
    if layer.use_ep and get_tp_group().world_size > 1:
        _WITH_TP_AND_EP.turn_on()


@wraps("moe_layer.forward_impl", releases="<0.11", when=_WITH_TP_AND_EP)  # inside vLLM's op
def leave_partial_sum(
    original: Function, layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> torch.Tensor:
    is_complete = _output_is_complete()
    routed: torch.Tensor = original(layer, hidden_states, router_logits)
    if not is_complete or layer.reduce_results or _BLOCK_ADDS_NOTHING.get(layer):
        return routed
    return partial_sums.as_partial_sum(routed)


@replaces("moe_layer.maybe_all_reduce_tensor_model_parallel", releases="<0.11")
def sum_over_tp(layer: Any, final_hidden_states: torch.Tensor) -> Any:
    if not _BLOCK_ADDS_NOTHING.get(layer):
        return get_tp_group().all_reduce(final_hidden_states)
    torch.ops.vllm.ascend_patches_complete_tp_sum(final_hidden_states)
    return final_hidden_states


# The original sums early, which would now count twice.
@replaces("shared_moe_layer.forward", releases="<0.11")
def leave_shared_partial(
    layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    shared = layer._shared_experts(hidden_states)
    if layer.reduce_results:
        shared = get_tp_group().all_reduce(shared)
    return shared, layer.forward_native(hidden_states, router_logits)


# From 0.11.0 on, DeepSeek, GLM-4.5 and Llama 4 give their shared expert to a layer that sums it.
@after(f"{_MODELS}.ernie45_moe:Ernie4_5_MoeMoE.__init__", releases=">=0.11")
@after(f"{_MODELS}.ernie45_vl_moe:Ernie4_5_VLMoeMoE.__init__", releases=">=0.11")
@after(f"{_MODELS}.qwen2_moe:Qwen2MoeSparseMoeBlock.__init__", releases=">=0.11")
@after(f"{_MODELS}.qwen3_next:Qwen3NextSparseMoeBlock.__init__", releases=">=0.11")
def note_block_with_its_own(block: Any) -> None:
    from vllm_ascend.utils import enable_sp

    shared = getattr(block, "shared_experts", None) or getattr(block, "shared_expert", None)
    if shared is None or shared.down_proj.tp_size == 1 or enable_sp():  # it leaves no part to sum
        return
    for layer in block.children():
        if getattr(layer, "use_ep", False):
            _BLOCK_ADDS_A_PART.set(layer, True)
            _WITH_TP_AND_EP.turn_on()


@wraps("moe_layer.forward_impl", releases=">=0.11", when=_WITH_TP_AND_EP)
def leave_a_part_too(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    routed = original(layer, *args, **kwargs)
    if _BLOCK_ADDS_A_PART.get(layer) and partial_sums.step_is_complete():
        return partial_sums.as_partial_sum(routed)
    return routed


@wraps("moe_layer.maybe_all_reduce_tensor_model_parallel", releases=">=0.11", when=_WITH_TP_AND_EP)
def sum_the_parts(original: Function, layer: Any, final_hidden_states: torch.Tensor) -> Any:
    if _BLOCK_ADDS_A_PART.get(layer):
        return get_tp_group().all_reduce(final_hidden_states)
    return original(layer, final_hidden_states)


def _complete_tp_sum(states: torch.Tensor) -> None:
    if not _output_is_complete():
        torch.distributed.all_reduce(states, group=get_tp_group().device_group)


direct_register_custom_op(
    "ascend_patches_complete_tp_sum",
    _complete_tp_sum,
    mutates_args=["states"],
    fake_impl=lambda states: None,
    dispatch_key=current_platform.dispatch_key,
)
