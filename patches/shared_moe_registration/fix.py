"""Registers an Ascend class for vLLM's SharedFusedMoE, and takes every argument of vLLM's.

vllm_ascend.utils is imported while vLLM is still choosing its platform, so vLLM is imported late.
"""

import sys
from typing import Any

import torch

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_LAYER = "vllm_ascend.ops.common_fused_moe:AscendFusedMoE"


def _register() -> None:
    from .fix_layer import AscendSharedFusedMoE

    # The first name is that of the class which vllm-ascend swaps into two model modules.
    for name in ("AscendSharedFusedMoE", "SharedFusedMoE"):
        if name not in AscendSharedFusedMoE.op_registry_oot:
            AscendSharedFusedMoE.register_oot(AscendSharedFusedMoE, name=name)


@wraps("vllm_ascend.utils:register_ascend_customop")  # every worker calls it, forked or spawned
def register_shared_layer(original: Function, *args: Any, **kwargs: Any) -> None:
    original(*args, **kwargs)
    _register()


@wraps(f"{_LAYER}.__init__")
def take_sequence_parallel(
    original: Function, layer: Any, *args: Any, is_sequence_parallel: bool = False, **kwargs: Any
) -> None:
    original(layer, *args, **kwargs)
    layer.is_sequence_parallel = is_sequence_parallel
    if is_sequence_parallel:
        wake("shared-moe-registration")


@wraps(f"{_LAYER}.forward_impl", dormant=True)
def join_sequence_chunks(
    original: Function, layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    """Under sequence parallelism each TP rank brings a chunk, but Ascend's exchanges expect all."""
    if not layer.is_sequence_parallel:
        return original(layer, hidden_states, router_logits)
    group = layer.moe_config.tp_group
    routed = original(layer, group.all_gather(hidden_states, 0), group.all_gather(router_logits, 0))
    if not layer.reduce_results:
        routed = layer.maybe_all_reduce_tensor_model_parallel(routed)
    return routed.chunk(group.world_size)[group.rank_in_group].clone()


if getattr(sys.modules.get("vllm_ascend.utils"), "_ASCEND_CUSTOMOP_IS_REIGISTERED", False):
    _register()  # a script called apply() after Ascend's layers were registered
