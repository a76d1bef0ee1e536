"""Those sizes are only for speed, so a small launch keeps vLLM's."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.utils:update_default_aclgraph_sizes")
def keep_small_sizes(original: Function, vllm_config: Any) -> None:
    if (vllm_config.compilation_config.max_cudagraph_capture_size or 0) >= 20:
        original(vllm_config)
