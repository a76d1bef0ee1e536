"""A shortcut for upstream's rotary kernel, which takes the interpreter 5 ms for each token.

The kernel turns a few rows of each launch. torch turns the others, but only if it gives the
kernel's very bits on those. Otherwise the kernel turns them all.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

import torch
from torch import Tensor

from vllm_ascend_patches.emulator.triton_checks import CHECKED_ROWS, agree, rows_to_check

KERNEL = "_triton_rope"


def run(interpret: Callable[..., None], arguments: Mapping[str, Any]) -> None:
    if arguments["num_tokens"] <= CHECKED_ROWS or not arguments["USE_COS_SIN"]:
        interpret(**arguments)
        return
    heads = [arguments["q_ptr"], arguments["k_ptr"]]
    rows, positions = rows_to_check(heads[0]), arguments["pos_ptr"]
    angles = arguments["cos_sin_ptr"][positions]
    turned = [_turned(each, angles, arguments["IS_NEOX_STYLE"]) for each in heads]
    query, key = (each[rows] for each in heads)
    trial = {"q_ptr": query, "k_ptr": key, "pos_ptr": positions[rows], "num_tokens": CHECKED_ROWS}
    interpret(**{**arguments, **trial})
    if agree(query, turned[0][rows]) and agree(key, turned[1][rows]):
        for each, ours in zip(heads, turned):
            each.copy_(ours)
    else:
        interpret(**arguments)


def _turned(heads: Tensor, angles: Tensor, is_neox: bool) -> Tensor:
    size = angles.shape[-1]
    cos, sin = angles.float().unsqueeze(1).chunk(2, dim=-1)
    halves = slice(size // 2), slice(size // 2, size)
    first, second = halves if is_neox else (slice(0, size, 2), slice(1, size, 2))
    x, y = heads[..., first].float(), heads[..., second].float()
    result = torch.clone(heads)
    result[..., first], result[..., second] = x * cos - y * sin, y * cos + x * sin
    return result
