"""The `hccl` back end of torch.distributed, made of gloo."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Store

from vllm_ascend_patches.emulator import c10d, collectives, observer
from vllm_ascend_patches.emulator.transport import Channel


class ProcessGroupHCCL(dist.ProcessGroupGloo):
    class Options:
        _timeout = timedelta(minutes=30)

    def __init__(self, store: Store, rank: int, size: int, options: Options) -> None:
        super().__init__(store, rank, size, options._timeout)
        self.comm_name = ""

    def get_hccl_comm_name(self, rank: int, init_comm: bool = True) -> str:
        return self.comm_name


def install() -> None:
    register_backend = dist.ProcessGroup._register_backend

    # Every way of making a group ends here, vLLM's stateless groups included.
    def register(group: dist.ProcessGroup, device: torch.device, kind: Any, backend: Any) -> None:
        register_backend(group, device, kind, backend)
        if group in collectives.channels or not isinstance(backend, dist.ProcessGroupGloo):
            return
        with observer.suspended():
            channel = Channel(backend, on_device=isinstance(backend, ProcessGroupHCCL))
        collectives.channels[group] = channel
        if isinstance(backend, ProcessGroupHCCL):
            backend.comm_name = channel.name
            # Device tensors are in CPU memory, so torch looks for their back end under that name.
            register_backend(group, torch.device("cpu"), kind, backend)

    setattr(dist.ProcessGroup, "_register_backend", register)  # noqa: B010
    setattr(dist, "is_hccl_available", lambda: True)  # noqa: B010
    dist.Backend.register_backend("hccl", _create, devices=["npu"])
    c10d.install()


def _create(store: Store, rank: int, size: int, timeout: timedelta) -> ProcessGroupHCCL:
    options = ProcessGroupHCCL.Options()
    options._timeout = timeout
    return ProcessGroupHCCL(store, rank, size, options)
