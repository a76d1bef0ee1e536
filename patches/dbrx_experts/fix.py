"""Upstream: DBRX's experts derive from vLLM's layer, and load the part of their TP rank.
Right: they need Ascend's layer, and the part of their rank in DP x TP.
Fix: build them from a class with both bases, and move the right part to where the loader cuts.
"""

import functools
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_EXPERTS = "vllm.model_executor.models.dbrx:DbrxExperts"


@wraps(f"{_EXPERTS}.__new__", releases=">=0.10.1")
def build_on_ascends_layer(original: Function, cls: Any, *args: Any, **kwargs: Any) -> Any:
    return original(_with_base(cls, cls.op_registry_oot["FusedMoE"]), *args, **kwargs)


@functools.cache
def _with_base(cls: type, base: type) -> type:
    return cls if issubclass(cls, base) else type(f"Ascend{cls.__name__}", (cls, base), {})


@wraps(f"{_EXPERTS}.weight_loader")
def load_own_part(original: Function, layer: Any, param: Any, weight: Any, *names: str) -> None:
    from vllm.distributed import get_tensor_model_parallel_rank

    shift = get_tensor_model_parallel_rank() - layer.tp_rank
    if shift and names[-1].endswith("weight"):
        weight = weight.reshape(layer.global_num_experts, layer.tp_size, -1).roll(shift, 1)
    original(layer, param, weight, *names)
