"""A shortcut for the kernel that applies SwiGLU to the experts' rows, and quantizes each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

import numpy as np
import torch
from torch import Tensor

from vllm_ascend_patches.emulator.triton_checks import CHECKED_ROWS, agree, rows_to_check

KERNEL = "_swiglu_quant_kernel"


def run(interpret: Callable[..., None], arguments: Mapping[str, Any]) -> None:
    counts = arguments["group_list_ptr"]
    total, is_usual = int(counts.sum()), arguments["GROUP_LIST_TYPE"] == 1 and arguments["SCALE"]
    if total <= CHECKED_ROWS or not is_usual:
        interpret(**arguments)
        return
    inputs, outputs = arguments["x_ptr"][:total], [arguments["out_ptr"], arguments["scale_ptr"]]
    rows, ours = rows_to_check(inputs), _quantized(inputs, arguments["DTYPE_MAX"])
    few = torch.zeros_like(counts)
    few[0] = CHECKED_ROWS
    interpret(**{**arguments, "x_ptr": inputs[rows], "group_list_ptr": few})
    if all(agree(output[:CHECKED_ROWS], each[rows]) for output, each in zip(outputs, ours)):
        for output, each in zip(outputs, ours):
            output[:total] = each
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
