"""The fused kernel knows neither the placement nor the per-expert lists, and counts no load."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner._select_moe_comm_method")
def take_plain_all_to_all(original: Function, runner: Any, num_tokens: int) -> Any:
    exchange = original(runner, num_tokens)
    config = runner.ascend_config
    uses_eplb = config.dynamic_eplb or config.expert_map_path or config.expert_map_record_path
    if uses_eplb and exchange is not None and exchange.name == "FUSED_ALLTOALL":
        return type(exchange).ALLTOALL
    return exchange
