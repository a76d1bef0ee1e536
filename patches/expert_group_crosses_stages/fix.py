"""Upstream: vllm-ascend makes its own expert group of consecutive ranks, across pipeline stages.
Right: that group must hold the ranks that share a layer's experts, as vLLM's does.
Fix: make the group again, stage by stage.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, after, wraps


@after("worker._init_worker_distributed_environment", releases="<0.10")
def regroup_experts(worker: Any) -> None:
    """The MoE methods communicate in this group, and the layer takes its experts by it."""
    from vllm_ascend.distributed import parallel_state as groups

    parallel = worker.parallel_config
    if parallel.enable_expert_parallel:
        if parallel.pipeline_parallel_size > 1:
            groups._EP = _regroup(groups._EP, _ranks_by_stage(), "ep")
    elif groups._EP.world_size >= 16:  # a smaller group leads to a method that sends nothing
        alone = [[rank] for rank in range(parallel.world_size_across_dp)]
        groups._EP = _regroup(groups._EP, alone, "ep")


@wraps("vllm_ascend.distributed.parallel_state:init_ascend_model_parallel", releases=">=0.10")
def regroup_mc2(original: Function, parallel_config: Any) -> None:
    from vllm_ascend.distributed import parallel_state as groups

    is_new = not groups.model_parallel_initialized()
    original(parallel_config)
    has_both = parallel_config.pipeline_parallel_size > 1 and parallel_config.data_parallel_size > 1
    if is_new and has_both:
        groups._MC2 = _regroup(groups._MC2, _ranks_by_stage(), "mc2")


def _ranks_by_stage() -> list[list[int]]:
    import torch
    from vllm.distributed import get_dp_group, get_ep_group, get_pp_group

    dp, stages, ep = (get().world_size for get in (get_dp_group, get_pp_group, get_ep_group))
    ranks = torch.arange(torch.distributed.get_world_size()).view(-1, dp, stages, ep // dp)
    return ranks.transpose(1, 2).reshape(-1, ep).tolist()


def _regroup(group: Any, ranks: list[list[int]], name: str) -> Any:
    """A new group, not vLLM's own: MC2 needs a communicator to itself. All ranks call this."""
    import torch
    from vllm.distributed.parallel_state import init_model_parallel_group

    backend = torch.distributed.get_backend(group.device_group)
    return init_model_parallel_group(ranks, group.local_rank, backend, group_name=name)
