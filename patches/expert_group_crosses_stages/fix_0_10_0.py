"""The MC2 group must hold the ranks of vLLM's expert group."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.distributed.parallel_state:init_ascend_model_parallel")
def match_the_expert_group(original: Function, parallel_config: Any) -> None:
    from vllm_ascend.distributed import parallel_state as groups

    from .fix_common import ranks_by_stage, regroup

    is_new = not groups.model_parallel_initialized()
    original(parallel_config)
    if (
        is_new
        and min(parallel_config.pipeline_parallel_size, parallel_config.data_parallel_size) > 1
    ):
        groups._MC2 = regroup(groups._MC2, ranks_by_stage(), "mc2")
