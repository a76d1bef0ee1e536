"""Tells host tensors from device tensors, which are all in CPU memory.

A storage carries a mark where its side is known. One without is never refused. It counts as the
device's for the meter, so a doubt shows as one host read too many and never as one too few.
"""

from __future__ import annotations

from enum import Enum

from torch import Tensor, UntypedStorage, strided
from torch._C._functorch import is_functorch_wrapped_tensor

_MARK = "_emulated_side"
_NZ_MARK = "_emulated_nz"


class Side(Enum):
    HOST = "host"
    DEVICE = "device"
    UNKNOWN = "unknown"


HOST, DEVICE, UNKNOWN = Side


def side_of(tensor: Tensor) -> Side:
    return getattr(storage_of(tensor), _MARK, UNKNOWN)


def is_on_host(tensor: Tensor) -> bool:
    return side_of(tensor) is HOST


def place(tensor: Tensor, side: Side) -> Tensor:
    if (storage := storage_of(tensor)) is not None:
        setattr(storage, _MARK, side)
    return tensor


def set_nz(tensor: Tensor, is_tiled: bool) -> Tensor:
    setattr(tensor.untyped_storage(), _NZ_MARK, is_tiled)
    return tensor


def is_nz(tensor: Tensor) -> bool:
    return getattr(storage_of(tensor), _NZ_MARK, False)


def is_part_of_nz(tensor: Tensor) -> bool:
    """NZ is tiled, so to reach a part of such a tensor a device converts all of it."""
    return is_nz(tensor) and tensor.nbytes < tensor.untyped_storage().nbytes()


def share_storage(first: Tensor, second: Tensor) -> bool:
    return first.untyped_storage() is second.untyped_storage()


def storage_of(tensor: Tensor) -> UntypedStorage | None:
    # Subclasses with their own dispatch, such as dynamo's fake tensors, and vmap's hold no data.
    is_plain = type(tensor).__torch_dispatch__ is Tensor.__torch_dispatch__
    if is_plain and tensor.layout is strided and not is_functorch_wrapped_tensor(tensor):
        return tensor.untyped_storage()
    return None
