"""Upstream: Qwen3-MoE under DP gets graph sizes of up to 20 tokens, whatever the launch allows.
Right: no size may be over the launch's largest. The special sizes are only for speed.
Fix: a launch with smaller graphs keeps vLLM's sizes.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.utils:update_default_aclgraph_sizes")
def keep_small_sizes(original: Function, vllm_config: Any) -> None:
    if (vllm_config.compilation_config.max_cudagraph_capture_size or 0) >= 20:
        original(vllm_config)
