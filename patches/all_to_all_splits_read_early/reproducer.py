"""A probe shows that nothing waits for the copy. On the emulator a copy is never late."""

import functools
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError, watching
from vllm_ascend_patches.runtime.hooks import Function


@functools.cache
def sizes_have_arrived(worker: Any) -> None:
    import torch

    npu = torch.npu  # type: ignore[attr-defined]
    on_their_way: list[object] = []

    @watching(torch.Tensor, "to")
    def note_copy(original: Function, tensor: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("non_blocking") and args == (torch.device("cpu"),) and tensor.is_npu:
            on_their_way.append(tensor)
        return original(tensor, *args, **kwargs)

    @watching(npu, "synchronize")
    @watching(npu.Stream, "synchronize")
    @watching(torch.Tensor, "item")
    def note_wait(original: Function, *args: Any) -> Any:
        on_their_way.clear()
        return original(*args)

    @watching(torch.distributed, "all_to_all_single")
    def check(original: Function, *args: Any, **kwargs: Any) -> Any:
        if on_their_way:
            raise CauseFoundError("all-to-all reads its split sizes before the host has waited")
        return original(*args, **kwargs)


_ONE_EACH = tiny(
    "qwen3_moe",
    soc="a3",
    tp=4,
    expert_parallel=True,
    dtype="float16",
    config={"num_experts": 4, "num_experts_per_tok": 2},
    requests=[[Request(23, 3)]],
    probe=f"{__name__}:sizes_have_arrived",
    quick=True,
)

CASES = [Case(_ONE_EACH, "crash", "before the host has waited")]
