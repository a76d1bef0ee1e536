"""Every rank must make every group, in one order."""

from typing import Any

import torch
from vllm.distributed import parallel_state as vllm_groups


def ranks_by_stage() -> list[list[int]]:
    stages, tp = vllm_groups.get_pp_group().world_size, vllm_groups.get_tp_group().world_size
    ep = vllm_groups.get_ep_group().world_size
    dp = vllm_groups.get_dp_group().world_size
    ranks = torch.arange(torch.distributed.get_world_size()).view(
        -1, dp, stages, ep // dp // tp, tp
    )
    return ranks.transpose(1, 2).reshape(-1, ep).tolist()


def regroup(group: Any, ranks: list[list[int]], name: str) -> Any:
    """A new group, not vLLM's own: MC2 needs a communicator to itself."""
    backend = torch.distributed.get_backend(group.device_group)
    return vllm_groups.init_model_parallel_group(ranks, group.local_rank, backend, group_name=name)
