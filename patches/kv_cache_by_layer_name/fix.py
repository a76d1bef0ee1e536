"""Upstream: the runner allocates a KV cache only for layers with "self_attn" in their name.
Right: every attention layer needs one, whatever it is called.
Fix: for a model with other names, allocate the caches by the layers' specifications.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("runner.initialize_kv_cache_tensors")
def allocate_for_any_name(original: Function, runner: Any, kv_cache_config: Any) -> Any:
    from vllm.v1.kv_cache_interface import FullAttentionSpec
    from vllm.v1.worker.utils import bind_kv_cache

    sizes = {
        name: each.size for each in kv_cache_config.kv_cache_tensors for name in each.shared_by
    }
    groups = list(runner._kv_cache_spec_attn_group_iterator())
    has_only_attention = all(isinstance(spec, FullAttentionSpec) for spec, _ in groups)
    if not has_only_attention or all("self_attn" in name for name in sizes):
        return original(runner, kv_cache_config)
    caches = {
        name: _allocate(runner, group.backend, spec, sizes[name] // spec.page_size_bytes)
        for spec, group in groups
        for name in group.layer_names
        if name in sizes
    }
    bind_kv_cache(caches, runner.compilation_config.static_forward_context, runner.kv_caches)
    return caches


def _allocate(runner: Any, backend: Any, spec: Any, pages: int) -> Any:
    heads = spec.num_kv_heads, spec.head_size
    if runner.vllm_config.additional_config.get("kv_cache_dtype") == "int8":
        shape = backend.get_bsh_kv_cache_shape(pages, spec.block_size, *heads)
    else:  # the operators have a block size of their own
        block = backend.get_supported_block_size()[0]
        shape = backend.get_kv_cache_shape(pages * spec.block_size // block, block, *heads)
    return runner._convert_torch_format(torch.zeros(shape, dtype=spec.dtype, device=runner.device))
