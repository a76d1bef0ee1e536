"""Tells host tensors from device tensors, which are all in CPU memory.

A storage that is known to be the host's carries a mark. Any other counts as the device's, so a
doubt shows as one host read too many and never as one too few.
"""

from __future__ import annotations

from torch import Tensor, strided
from torch._C._functorch import is_functorch_wrapped_tensor

_MARK = "_emulated_on_host"


def is_on_host(tensor: Tensor) -> bool:
    return _has_storage(tensor) and getattr(tensor.untyped_storage(), _MARK, False)


def place(tensor: Tensor, *, on_host: bool) -> Tensor:
    if _has_storage(tensor):
        setattr(tensor.untyped_storage(), _MARK, on_host)
    return tensor


def share_storage(first: Tensor, second: Tensor) -> bool:
    return first.untyped_storage() is second.untyped_storage()


def _has_storage(tensor: Tensor) -> bool:
    # Subclasses with their own dispatch, such as dynamo's fake tensors, and vmap's hold no data.
    is_plain = type(tensor).__torch_dispatch__ is Tensor.__torch_dispatch__
    return is_plain and tensor.layout is strided and not is_functorch_wrapped_tensor(tensor)
