"""Upstream: the profile run draws a token's experts at random, so it can draw one twice.
Right: MC2 sizes its output for tokens whose experts all differ.
Fix: with one expert a rank, where that leaves no room, give each token a row of neighbours.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_ONE_EXPERT_A_RANK = Switch()


@after("moe_layer.__init__")
def notice_one_expert(layer: Any) -> None:
    if layer.local_num_experts == 1:
        _ONE_EXPERT_A_RANK.turn_on()


@wraps("comm_method.fused_experts", when=_ONE_EXPERT_A_RANK)
def draw_different_experts(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    from vllm.forward_context import get_forward_context

    if get_forward_context().in_profile_run:
        ids, log2phy = call["topk_ids"], call.get("log2phy")
        experts = method.moe_config.num_experts if log2phy is None else len(log2phy)
        steps = torch.arange(ids.shape[1], dtype=ids.dtype, device=ids.device)
        call["topk_ids"] = (ids[:, :1] + steps) % experts
    return original(method, *args, **call)
