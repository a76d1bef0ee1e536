"""A shortcut for the kernel of 0.13 that splits, norms and turns Q and K, one token at a time.

As for the rotary kernel, torch's result counts only if it has the kernel's bits on the first rows.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

import numpy as np
import torch
from torch import Tensor

from vllm_ascend_patches.emulator.triton_checks import CHECKED_ROWS

KERNEL = "split_qkv_rmsnorm_rope_kernel"


def run(interpret: Callable[..., None], arguments: Mapping[str, Any]) -> None:
    # From 0.18 on it has other arguments, and takes many tokens at a time.
    if arguments["batch_size"] <= CHECKED_ROWS or "sin_ptr" not in arguments:
        interpret(**arguments)
        return
    outputs = [arguments[f"{part}_ptr"] for part in "qkv"]
    query, key, value = arguments["input_ptr"].split([each.shape[1] for each in outputs], dim=1)
    ours = [_normed_and_turned(query, "q", arguments), _normed_and_turned(key, "k", arguments)]
    pairs = list(zip(outputs, [*ours, value]))
    interpret(**{**arguments, "batch_size": CHECKED_ROWS})
    if all(output[:CHECKED_ROWS].equal(rows[:CHECKED_ROWS]) for output, rows in pairs):
        for output, rows in pairs:
            output.copy_(rows)
    else:
        interpret(**arguments)


def _normed_and_turned(rows: Tensor, part: str, arguments: Mapping[str, Any]) -> Tensor:
    size = arguments["HEAD_DIM"]
    heads = rows.float().unflatten(1, (-1, size))
    # In numpy, which sums in the interpreter's order.
    variances = np.square(heads.numpy()).sum(-1, keepdims=True) / size
    scales = torch.from_numpy(1 / np.sqrt(variances + arguments["eps"]))
    normed = heads * scales * arguments[f"{part}_weight_ptr"]
    if arguments["BIAS"]:
        normed += arguments[f"{part}_bias_ptr"]
    normed = normed.bfloat16()
    sin, cos = (arguments[name].view(-1, 1, size)[: len(rows)] for name in ("sin_ptr", "cos_ptr"))
    first, second = normed.chunk(2, dim=-1)
    turned: Tensor = torch.cat([-second, first], dim=-1) * sin + normed * cos
    return turned.flatten(1).to(rows.dtype)
