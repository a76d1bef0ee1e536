"""Upstream: FlashComm1 pads each step to a multiple of TP, which the launch's limits may not be.
Right: the longest step and each graph's size are multiples of TP, and of a request's tokens.
Fix: round the longest step up, let the largest graph be one that is kept, and round to both.
"""

import math
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, after, wraps


@wraps("vllm_config.update_sizes_for_sequence_parallelism", releases="<0.13")
def fit_the_limits(original: Function, config: Any, *args: Any, **kwargs: Any) -> Any:
    """Only a launch with FlashComm1 and graphs gets here."""
    sizes = original(config, *args, **kwargs)
    if sizes:
        config.compilation_config.max_cudagraph_capture_size = max(sizes)
    scheduler, tp = config.scheduler_config, config.parallel_config.tensor_parallel_size
    scheduler.max_num_batched_tokens += -scheduler.max_num_batched_tokens % tp
    return sizes


@wraps("vllm_config.update_sizes_for_sequence_parallelism", releases=">=0.13,<0.18")
def compile_for_the_longest_step(original: Function, config: Any, *args: Any, **kwargs: Any) -> Any:
    sizes = fit_the_limits(original, config, *args, **kwargs)
    ends = config.compilation_config.compile_ranges_split_points
    ends[-1] = config.scheduler_config.max_num_batched_tokens
    return sizes


@after("vllm_config.__post_init__", releases=">=0.18")
def round_the_longest_step(config: Any) -> None:
    """These releases mind the largest graph themselves, and pad eager steps too."""
    scheduler, tp = config.scheduler_config, config.parallel_config.tensor_parallel_size
    if missing := -scheduler.max_num_batched_tokens % tp:
        from vllm_ascend.utils import enable_sp

        if enable_sp(config):
            scheduler.max_num_batched_tokens += missing
            config.compilation_config.compile_ranges_endpoints[-1] += missing


@wraps(
    "vllm.config.compilation:CompilationConfig.adjust_cudagraph_sizes_for_spec_decode",
    releases=">=0.12",
)
def round_to_both(original: Function, config: Any, tokens_a_request: int, tp: int) -> None:
    from vllm_ascend.utils import enable_sp

    original(config, math.lcm(tokens_a_request, tp) if enable_sp() else tokens_a_request, tp)
