"""Restores vLLM's rule: a layer with reduce_results=False returns a partial sum on each TP rank.

A block may then add its shared expert, and its one all-reduce is right under every exchange.
Whatever depends on the step's exchange runs inside a custom op, where no trace can freeze it.
"""

from typing import Any

import torch
from vllm.config import get_current_vllm_config
from vllm.distributed import get_tp_group
from vllm.forward_context import get_forward_context
from vllm.platforms import current_platform
from vllm.utils import direct_register_custom_op

from vllm_ascend_patches.runtime.overrides import Function, replaces, wake, wraps

_LAYERS = "vllm_ascend.ops.common_fused_moe"
_COMPLETES_THE_SUM = {"allgathercommimpl": False, "alltoallcommimpl": True, "mc2commimpl": True}
# Blocks that leave the all-reduce to the layer, by the setting that sizes their shared expert.
# Without one they add nothing, so a complete result can stay as it is and save the all-reduce.
_SHARED_EXPERT_SETTING = {
    "ernie4_5_moe": "moe_num_shared_experts",
    "glm4_moe": "n_shared_experts",
    "qwen2_moe": "shared_expert_intermediate_size",
    "qwen3_next": "shared_expert_intermediate_size",
}


def _exchange_completes_the_sum() -> bool:
    method = get_forward_context().moe_comm_method_name
    if method not in _COMPLETES_THE_SUM:
        raise ValueError(
            f"Unknown MoE exchange method {method!r}: cannot tell whether it sums over TP ranks. "
            f"The known ones are {', '.join(_COMPLETES_THE_SUM)}."
        )
    return _COMPLETES_THE_SUM[method]


@wraps(f"{_LAYERS}:AscendFusedMoE.__init__")
def note_shared_expert(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    config = getattr(get_current_vllm_config().model_config, "hf_text_config", None)
    setting = _SHARED_EXPERT_SETTING.get(getattr(config, "model_type", ""))
    layer.block_adds_nothing = setting is not None and not getattr(config, setting, None)
    if layer.use_ep and get_tp_group().world_size > 1:
        wake("shared-expert-tp-sum")


@wraps(f"{_LAYERS}:AscendFusedMoE.forward_impl", dormant=True)  # the body of vLLM's op moe_forward
def leave_partial_sum(
    original: Function, layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> torch.Tensor:
    complete = _exchange_completes_the_sum()
    routed: torch.Tensor = original(layer, hidden_states, router_logits)
    if not complete or layer.reduce_results or layer.block_adds_nothing:
        return routed
    # Zeros, where dividing by the TP size would round.
    return routed if get_tp_group().is_first_rank else torch.zeros_like(routed)


@replaces(f"{_LAYERS}:AscendFusedMoE.maybe_all_reduce_tensor_model_parallel")
def sum_over_tp(layer: Any, final_hidden_states: torch.Tensor) -> Any:
    if not layer.block_adds_nothing:
        return get_tp_group().all_reduce(final_hidden_states)
    torch.ops.vllm.ascend_patches_complete_tp_sum(final_hidden_states)
    return final_hidden_states


@replaces(f"{_LAYERS}:AscendSharedFusedMoE.forward")  # it sums early, which would now count twice
def leave_shared_partial(
    layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    shared = layer._shared_experts(hidden_states)
    if layer.reduce_results:
        shared = get_tp_group().all_reduce(shared)
    return shared, layer.forward_native(hidden_states, router_logits)


def _complete_tp_sum(states: torch.Tensor) -> None:
    if not _exchange_completes_the_sum():
        torch.distributed.all_reduce(states, group=get_tp_group().device_group)


direct_register_custom_op(
    "ascend_patches_complete_tp_sum",
    _complete_tp_sum,
    mutates_args=["states"],
    fake_impl=lambda states: None,
    dispatch_key=current_platform.dispatch_key,
)
