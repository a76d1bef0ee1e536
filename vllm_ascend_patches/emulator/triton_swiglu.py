"""A shortcut for the kernel that applies SwiGLU to the experts' rows, and quantizes each.

As for the rotary kernel, our result counts only if it has the kernel's bits on the first rows.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

import numpy as np
import torch
from torch import Tensor

from vllm_ascend_patches.emulator.triton_rotary import CHECKED_ROWS

KERNEL = "_swiglu_quant_kernel"


def run(interpret: Callable[..., None], arguments: Mapping[str, Any]) -> None:
    counts = arguments["group_list_ptr"]
    total, is_usual = int(counts.sum()), arguments["GROUP_LIST_TYPE"] == 1 and arguments["SCALE"]
    if total <= CHECKED_ROWS or not is_usual:
        interpret(**arguments)
        return
    ours = _quantized(arguments["x_ptr"][:total], arguments["DTYPE_MAX"])
    pairs = list(zip([arguments["out_ptr"], arguments["scale_ptr"]], ours))
    first_rows = torch.zeros_like(counts)
    first_rows[0] = CHECKED_ROWS
    interpret(**{**arguments, "group_list_ptr": first_rows})
    if all(output[:CHECKED_ROWS].equal(rows[:CHECKED_ROWS]) for output, rows in pairs):
        for output, rows in pairs:
            output[:total] = rows
    else:
        interpret(**arguments)


def _quantized(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """exp and the cast to int8 are numpy's, as in the interpreter."""
    gate, up = rows.chunk(2, dim=-1)
    exponential = torch.from_numpy(np.exp(-gate.float().numpy())).to(rows.dtype)
    values = gate * (1 / (1 + exponential).float()) * up
    scales = values.abs().amax(-1) / largest
    steps = (values / scales[:, None]).to(rows.dtype).float().clamp(-128, 127)
    return torch.from_numpy(steps.numpy().astype(np.int8)), scales
