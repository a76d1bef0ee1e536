"""The MoE methods take their exchange, and the layer its experts, from this group."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.worker_v1:NPUWorker._init_worker_distributed_environment")
def match_the_layers(original: Function, worker: Any) -> None:
    from vllm_ascend.distributed import parallel_state as groups

    from .fix_common import ranks_by_stage, regroup

    original(worker)
    parallel = worker.parallel_config
    if parallel.enable_expert_parallel:
        if parallel.pipeline_parallel_size > 1:
            groups._EP = regroup(groups._EP, ranks_by_stage(), "ep")
    elif groups._EP.world_size >= 16:  # a smaller group leads to an exchange that sends nothing
        alone = [[rank] for rank in range(parallel.world_size_across_dp)]
        groups._EP = regroup(groups._EP, alone, "ep")
