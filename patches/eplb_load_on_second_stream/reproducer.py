"""A probe shows the switch of streams. On the emulator streams cannot race."""

import functools
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError, watching
from vllm_ascend_patches.runtime.hooks import Function


@functools.cache
def one_stream(worker: Any) -> None:
    import torch

    npu = torch.npu  # type: ignore[attr-defined]

    @watching(npu, "stream")
    def check(original: Function, stream: object) -> Any:
        if stream != npu.current_stream():
            raise CauseFoundError("a step moves work to a second stream")
        return original(stream)


_BASE = tiny(
    "qwen3_moe",
    soc="a3",
    tp=2,
    w8a8=True,
    requests=[[Request(5, 8)]],
    probe=f"{__name__}:one_stream",
    quick=True,
)

CASES = [Case(rebalancing(_BASE), "crash", "to a second stream")]
