"""A shortcut for a slow Triton kernel counts only if it has the kernel's bits on some rows."""

from __future__ import annotations

import torch
from torch import Tensor

CHECKED_ROWS = 6  # more than there are cores, so that a kernel's loop over rows runs too


def rows_to_check(values: Tensor) -> Tensor:
    """The first without NaN, which would agree with any shortcut. A profile run can have others."""
    return values.isnan().flatten(1).any(1).argsort(stable=True)[:CHECKED_ROWS]


def agree(kernels: Tensor, ours: Tensor) -> bool:
    return torch.allclose(kernels, ours, rtol=0, atol=0, equal_nan=True)
