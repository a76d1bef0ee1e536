"""Moves this rank's part of each expert to where the loader cuts."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.model_executor.models.dbrx:DbrxExperts.weight_loader")
def load_own_part(original: Function, layer: Any, param: Any, weight: Any, *names: str) -> None:
    from vllm.distributed import get_tensor_model_parallel_rank

    shift = get_tensor_model_parallel_rank() - layer.tp_rank
    if shift and names[-1].endswith("weight"):
        weight = weight.reshape(layer.global_num_experts, layer.tp_size, -1).roll(shift, 1)
    original(layer, param, weight, *names)
