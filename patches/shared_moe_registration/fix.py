"""Upstream: only two models get an Ascend class for vLLM's SharedFusedMoE, and only if forked.
Right: every model that builds that layer needs one, which takes all of vLLM's arguments.
Fix: build the class of layer.py in place of either, and support sequence parallelism.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, wraps

_SEQUENCE_PARALLEL = Switch()


@wraps("vllm.model_executor.layers.shared_fused_moe.shared_fused_moe:SharedFusedMoE.__new__")
@wraps("shared_moe_layer.__new__")
def build_our_layer(original: Function, cls: Any, *args: Any, **kwargs: Any) -> Any:
    """A plugin's subclass, or a class that a plugin has registered, stays as it is."""
    from .layer import AscendSharedFusedMoE

    if cls in AscendSharedFusedMoE.__bases__ and cls.__name__ not in cls.op_registry_oot:
        cls = AscendSharedFusedMoE
    return original(cls, *args, **kwargs)


@wraps("moe_layer.__init__")
def take_sequence_parallel(
    original: Function, layer: Any, *args: Any, is_sequence_parallel: bool = False, **kwargs: Any
) -> None:
    original(layer, *args, **kwargs)
    layer.is_sequence_parallel = is_sequence_parallel  # vLLM's own attribute
    if is_sequence_parallel:
        _SEQUENCE_PARALLEL.turn_on()


@wraps("moe_layer.forward_impl", when=_SEQUENCE_PARALLEL)
def join_sequence_chunks(
    original: Function, layer: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    """Under sequence parallelism each TP rank brings a chunk, but Ascend's layer expects all."""
    if not layer.is_sequence_parallel:
        return original(layer, hidden_states, router_logits)
    group = layer.moe_config.tp_group
    routed = original(layer, group.all_gather(hidden_states, 0), group.all_gather(router_logits, 0))
    if not layer.reduce_results:
        routed = layer.maybe_all_reduce_tensor_model_parallel(routed)
    return routed.chunk(group.world_size)[group.rank_in_group].clone()
