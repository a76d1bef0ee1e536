"""Upstream: with DP, TP 1 and expert parallelism, the layer's forward pass sets no result.
Right: all-to-all and MC2 span the DP ranks by themselves, so the experts' output is the result.
Fix: for this layout, a forward pass that only calls the shared expert and the routed experts.
"""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.moe import dp_counts, routing
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_IN_THIS_LAYOUT = Switch()


def _has_this_layout(layer: Any) -> bool:
    # VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP sets all_reduce_merge, and takes all-gather instead.
    return layer.ep_size == layer.dp_size > 1 and not layer.all_reduce_merge


@after("custom_layer.__init__")
def notice_the_layout(layer: Any) -> None:
    if _has_this_layout(layer):
        _IN_THIS_LAYOUT.turn_on()
        dp_counts.SHARING.turn_on()


@wraps("custom_layer.forward", when=_IN_THIS_LAYOUT)
def return_the_experts_output(
    original: Function,
    layer: Any,
    hidden_states: Any,
    router_logits: Any,
    is_prefill: bool,
    *args: Any,
    **kwargs: Any,
) -> Any:
    from vllm_ascend.utils import get_fused_moe_state

    # A TorchAir graph on few ranks takes all-gather, for which upstream's pass is right.
    method = get_fused_moe_state(layer.ep_size, is_prefill, layer.global_num_experts == 256)
    forward = _forward if _has_this_layout(layer) and method.name != "AllGather" else original
    return forward(layer, hidden_states, router_logits, is_prefill, *args, **kwargs)


def _forward(
    layer: Any,
    hidden_states: Any,
    router_logits: Any,
    is_prefill: bool,
    enable_force_load_balance: bool = False,
    top_k: int | None = None,
    shared_experts: Any = None,
    **_: Any,
) -> Any:
    shared = shared_experts(hidden_states) if shared_experts else None
    routed = layer.quant_method.apply(
        layer=layer,
        x=hidden_states,
        router_logits=router_logits,
        is_prefill=is_prefill,
        enable_force_load_balance=enable_force_load_balance,
        expert_map=layer.expert_map,
        log2phy=layer.log2phy,
        global_redundant_expert_num=layer.global_redundant_expert_num,
        **{**routing.arguments_of(layer), "top_k": top_k or layer.top_k},
    )
    return (routed, shared) if shared_experts else routed
