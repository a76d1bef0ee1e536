"""How a kernel refuses a call, and what it leaves where the device leaves anything."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ..gaps import NotEmulated as NotEmulated
from .waivers import Waiver, waive

FLOATS = (torch.float16, torch.bfloat16, torch.float32)


class ContractError(RuntimeError):
    """A call breaks a rule of the operator. A device might raise, hang or return garbage."""


def require(holds: bool | Tensor, rule: str) -> None:
    if not (holds.all() if isinstance(holds, Tensor) else holds):
        raise ContractError(rule)


def require_dtype(*allowed: torch.dtype, **tensors: Tensor | None) -> None:
    for name, tensor in tensors.items():
        if tensor is not None and tensor.dtype not in allowed:
            choices = " or ".join(map(str, allowed))
            raise ContractError(f"{name} must be {choices}, not {tensor.dtype}")


def require_floats(**tensors: Tensor | None) -> None:
    """All have the dtype of the first, which is a float."""
    name, first = next(iter(tensors.items()))
    assert first is not None
    require_dtype(*FLOATS, **{name: first})
    require_dtype(first.dtype, **tensors)


def require_halves(**tensors: Tensor | None) -> None:
    """As `require_floats`, for an operator that takes no float32 on a device."""
    require_floats(**tensors)
    waive(Waiver.FLOAT32, any(t is not None and t.dtype == torch.float32 for t in tensors.values()))


def require_shape(*shape: int | None, **tensors: Tensor | None) -> None:
    """None stands for any size."""
    for name, tensor in tensors.items():
        if tensor is not None and (
            tensor.dim() != len(shape)
            or any(want not in (None, have) for want, have in zip(shape, tensor.shape))
        ):
            wanted = ", ".join("*" if size is None else str(size) for size in shape)
            raise ContractError(f"{name} must have shape [{wanted}], not {list(tensor.shape)}")


def require_range(low: int, high: int, **values: int | Tensor) -> None:
    """Both ends are included."""
    for name, value in values.items():
        require((value >= low) & (value <= high), f"{name} must be from {low} to {high}")


def emulated_only(*modelled: object, **arguments: object) -> None:
    for name, value in arguments.items():
        if value not in modelled:
            raise NotEmulated(f"{name}={value!r} is not emulated")


def undefined(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """Memory that a device does not write. NaN, or a large integer, makes any use show."""
    value = math.nan if dtype.is_floating_point else torch.iinfo(dtype).max
    return torch.full(shape, value, dtype=dtype)


def pad_undefined(rows: Tensor, total: int) -> Tensor:
    return torch.cat([rows, undefined(total - len(rows), *rows.shape[1:], dtype=rows.dtype)])
