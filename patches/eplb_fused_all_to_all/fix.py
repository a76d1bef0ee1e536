"""Upstream: large W8A8 batches on A3 take a fused kernel, also under EPLB.
Right: that kernel knows neither the placement nor the per-expert lists, and counts no load.
Fix: under EPLB, take the plain all-to-all.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("runner._select_moe_comm_method")
def take_plain_all_to_all(original: Function, runner: Any, num_tokens: int) -> Any:
    method = original(runner, num_tokens)
    config = runner.ascend_config
    uses_eplb = config.dynamic_eplb or config.expert_map_path or config.expert_map_record_path
    if uses_eplb and method is not None and method.name == "FUSED_ALLTOALL":
        return type(method).ALLTOALL
    return method
