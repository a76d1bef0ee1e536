"""Upstream: the block, or in later releases the layer, takes a shared expert for granted.
Right: a model may have none. Its output is then the routed experts' alone.
Fix: give the block a shared expert that adds nothing, or let the layer run as a plain one.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_MODELS = "vllm.model_executor.models"
_IN_THE_BLOCK, _IN_THE_LAYER = "<0.11", ">=0.12,<0.18"  # where the shared expert runs

_WITHOUT_ONE = Switch()
_BLOCK_WANTS_A_PAIR = State[bool](__name__, "block_wants_a_pair")  # on the layer


class _AddsNothing(torch.nn.Module):
    def forward(self, hidden_states: torch.Tensor) -> int:
        return 0


@after("vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.__init__", releases=_IN_THE_BLOCK)
@after(
    "vllm_ascend.torchair.models.torchair_deepseek_v2:TorchairDeepseekV2MoE.__init__",
    releases=">=0.10.1,<0.12",
)
def complete_ascends_block(block: Any) -> None:
    if block.shared_experts is None:
        block.shared_experts = _AddsNothing()
        block.all_reduce_merge = block.experts.all_reduce_merge


@after(f"{_MODELS}.dots1:Dots1MoE.__init__", releases="<0.12")
@after(f"{_MODELS}.glm4_moe:Glm4MoE.__init__", releases=f">=0.10,{_IN_THE_BLOCK}")
def complete_vllms_block(block: Any) -> None:
    if block.n_shared_experts is None:
        block.n_shared_experts, block.shared_experts = 0, _AddsNothing()


@after(f"{_MODELS}.glm4_moe:Glm4MoE.__init__", releases="==0.11.0")
def say_that_there_is_none(block: Any) -> None:
    if block.n_shared_experts is None:
        block.shared_experts = None


@after(f"{_MODELS}.ernie45_moe:Ernie4_5_MoeMoE.__init__", releases="<0.10.1")
def replace_one_of_no_width(block: Any) -> None:
    """No checkpoint has weights for it."""
    if block.moe_num_shared_experts == 0:
        block.shared_experts = _AddsNothing()


@after("shared_moe_layer.__init__", releases=_IN_THE_LAYER)
def notice_layer_without_one(layer: Any) -> None:
    _BLOCK_WANTS_A_PAIR.set(layer, False)
    if layer._shared_experts is None:
        _WITHOUT_ONE.turn_on()


@after(f"{_MODELS}.deepseek_v2:DeepseekV2MoE.__init__", releases="==0.12.0")
@after(
    "vllm_ascend.patch.worker.patch_deepseekv3:AscendDeepseekV2MoE.__init__", releases="==0.13.0"
)
@after(f"{_MODELS}.dots1:Dots1MoE.__init__", releases=_IN_THE_LAYER)
@after(f"{_MODELS}.ernie45_moe:Ernie4_5_MoeMoE.__init__", releases=_IN_THE_LAYER)
@after(f"{_MODELS}.openpangu:OpenPanguMoE.__init__", releases=_IN_THE_LAYER)
def note_block_that_unpacks(block: Any) -> None:
    """The other blocks expect one tensor where there is no shared expert."""
    _BLOCK_WANTS_A_PAIR.set(block.experts, True)


@wraps("shared_moe_layer.forward", releases=_IN_THE_LAYER, when=_WITHOUT_ONE)
def forward_as_plain_layer(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm_ascend.ops.fused_moe.fused_moe import AscendFusedMoE

    if layer._shared_experts is not None:
        return original(layer, *args, **kwargs)
    routed = AscendFusedMoE.forward(layer, *args, **kwargs)
    return (None, routed) if _BLOCK_WANTS_A_PAIR.get(layer) else routed


@wraps("shared_moe_layer.forward_impl", releases="==0.12.0", when=_WITHOUT_ONE)
def run_routed_experts_only(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm_ascend.ops.fused_moe.fused_moe import AscendFusedMoE

    forward = AscendFusedMoE.forward_impl if layer._shared_experts is None else original
    return forward(layer, *args, **kwargs)


@after(f"{_MODELS}.afmoe:AfmoeMoE.__init__", releases="==0.18.0")
@after(f"{_MODELS}.bailing_moe:BailingMoE.__init__", releases="==0.18.0")
@after(f"{_MODELS}.glm4_moe:Glm4MoE.__init__", releases="==0.18.0")
@after(f"{_MODELS}.hunyuan_v1:HunYuanSparseMoeBlock.__init__", releases="==0.18.0")
@after(f"{_MODELS}.qwen2_moe:Qwen2MoeSparseMoeBlock.__init__", releases="==0.18.0")
@after(f"{_MODELS}.qwen3_next:Qwen3NextSparseMoeBlock.__init__", releases="==0.18.0")
def hand_over_one_tensor(block: Any) -> None:
    """Here the layer always returns a pair, which these blocks do not expect without one."""
    if block.experts._shared_experts is None:
        block.experts.register_forward_hook(lambda layer, inputs, pair: pair[1])
