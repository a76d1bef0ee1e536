"""Multiplies matrices of 16-bit floats in float32, and rounds the result once.

torch's own CPU kernels also sum in float32. But on a CPU without instructions for these types they
are up to 150 times slower, so that a large launch would pass for a hung one.
"""

from __future__ import annotations

import functools
import warnings
from typing import Any

import torch
from torch import Tensor

_LIBRARY = torch.library.Library("aten", "IMPL")
_NARROW = ({torch.float16}, {torch.bfloat16})


def install() -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name in ("mm", "addmm", "bmm"):
            # Each of them has a second kernel, which writes into a given tensor. That one stays.
            kernel = functools.partial(_multiply, getattr(torch.ops.aten, name).out)
            _LIBRARY.impl(name, kernel, "CPU")


def _multiply(into: Any, *matrices: Tensor, **factors: Any) -> Tensor:
    dtype = matrices[0].dtype
    if {each.dtype for each in matrices} in _NARROW:
        matrices = tuple(each.float() for each in matrices)
    product: Tensor = into(*matrices, **factors, out=matrices[0].new_empty(0))
    return product.to(dtype)
