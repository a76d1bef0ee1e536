"""The emulator has one stream, and fuses no kernels."""

from contextlib import nullcontext

from torch import Tensor


def npu_stream_switch(stream_tag: str, stream_priority: int = 0) -> nullcontext[None]:
    return nullcontext()


def super_kernel(scope: str, options: str = "") -> nullcontext[None]:
    return nullcontext()


def npu_wait_tensor(self: Tensor, dependency: Tensor) -> Tensor:
    return self
