"""Upstream: a connector gets the cache in the attention operators' smaller blocks, at any address.
Right: it counts in the scheduler's blocks, and LLMDataDist wants each cache aligned to 2 MiB.
Fix: hand it views in those blocks. For LLMDataDist, first allocate keys and values anew.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, wraps

_ALIGNMENT = 2 << 20


@wraps("runner.initialize_kv_cache_tensors")
def lay_out_for_the_connector(original: Function, runner: Any, kv_cache_config: Any) -> Any:
    """The layers have their caches already. Only the connector gets what this returns."""
    caches, transfer = original(runner, kv_cache_config), runner.vllm_config.kv_transfer_config
    if not transfer:
        return caches
    if transfer.kv_connector.startswith("LLMDataDist"):
        _align(caches, runner)
    return {
        name: tuple(half.view(-1, runner.block_size, *half.shape[2:]) for half in cache)
        for name, cache in caches.items()
    }


def _align(caches: dict[str, Any], runner: Any) -> None:
    layers = runner.compilation_config.static_forward_context
    for name in caches:
        shape, dtype = caches[name].shape[1:], caches[name].dtype
        place = [id(each) for each in runner.kv_caches].index(id(caches[name]))
        # The old tensor is let go first, as the device has no room for both.
        caches[name] = runner.kv_caches[place] = layers[name].kv_cache = None
        caches[name] = runner.kv_caches[place] = tuple(_aligned(shape, dtype, runner) for _ in "kv")
        layers[name].kv_cache = [caches[name]]


def _aligned(shape: torch.Size, dtype: torch.dtype, runner: Any) -> torch.Tensor:
    spare = _ALIGNMENT // dtype.itemsize
    room = torch.zeros(shape.numel() + spare, dtype=dtype, device=runner.device)
    start = -room.data_ptr() % _ALIGNMENT // dtype.itemsize
    return room[start : start + shape.numel()].view(shape)
