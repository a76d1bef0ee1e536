"""Upstream: DBRX's experts derive from vLLM's layer, and load the part of their TP rank.
Right: they need Ascend's layer, and the part of their rank in DP x TP.
Fix: build them from a class with both bases, and move the right part to where the loader cuts.
"""

import functools
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps

_EXPERTS = "vllm.model_executor.models.dbrx:DbrxExperts"
_SETTINGS = "vllm.transformers_utils.model_arch_config_convertor:DbrxModelArchConfigConvertor"


@wraps(f"{_EXPERTS}.__new__", releases=">=0.10.1,<0.18")
def build_on_ascends_layer(original: Function, cls: Any, *args: Any, **kwargs: Any) -> Any:
    return original(_with_base(cls, cls.op_registry_oot["FusedMoE"]), *args, **kwargs)


@wraps(f"{_EXPERTS}.__new__", releases=">=0.18")
def build_on_the_registered_layer(original: Function, cls: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm.model_executor.custom_op import op_registry_oot

    return original(_with_base(cls, op_registry_oot["FusedMoE"]), *args, **kwargs)


@replaces(f"{_SETTINGS}.get_num_experts", releases=">=0.18")
def count_the_experts(reader: Any) -> int:
    """The original does not look into this section, and takes DBRX for a dense model."""
    return int(reader.hf_text_config.ffn_config.moe_num_experts)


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
