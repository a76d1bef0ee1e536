"""One choice of replica for all ranks. Under all-gather each of them sees every token."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

# Tokens go round an expert's replicas, as the policies assume. This shares evenly among up to six.
_TURNS = 60


def replica_table(expert_maps: Sequence[Sequence[int]]) -> Tensor:
    """From every rank's `expert_map`, the physical id of each [turn, logical expert]."""
    maps = torch.tensor(expert_maps, dtype=torch.int32, device="cpu")
    ranks, experts = (torch.arange(size, device="cpu") for size in maps.shape)
    physical = maps + ranks[:, None] * (maps.max() + 1)
    holders_first = (maps < 0).int().argsort(dim=0, stable=True)
    replicas = (maps >= 0).sum(0).clamp(min=1)  # ids past the logical experts have none
    turns = torch.arange(_TURNS, device="cpu")[:, None] + experts
    return physical.gather(0, holders_first).gather(0, turns % replicas).int()


def agree_on_replicas(expert_map: Tensor, group: Any) -> Tensor:
    """A collective on the host, which every rank of vLLM's expert-parallel `group` must enter."""
    own = expert_map.to("cpu", torch.int32)
    maps = [torch.empty_like(own) for _ in range(group.world_size)]
    torch.distributed.all_gather(maps, own, group=group.cpu_group)
    return replica_table([each.tolist() for each in maps])
