"""LoRA's two products as custom ops, with an adapter's index for each token.

A trace need not see into them. Upstream's kernels lack shape functions on some releases, and none
says which argument it writes.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

_LIBRARY = torch.library.Library("vllm_ascend_patches", "FRAGMENT")
_ARGUMENTS = "Tensor(a!) y, Tensor x, Tensor weights, Tensor indices"


def define(kernels: Any) -> None:
    """`kernels` is the module that has the release's `bgmv` functions for this device."""

    def shrink(y: Tensor, x: Tensor, weights: Tensor, indices: Tensor, scale: float) -> None:
        kernels.bgmv_shrink(x, weights, y, indices[: len(x)], scale)

    def expand(
        y: Tensor, x: Tensor, weights: Tensor, indices: Tensor, start: int, size: int
    ) -> None:
        kernels.bgmv_expand_slice(x, weights, y, indices[: len(x)], start, size, True)

    if hasattr(torch.ops.vllm_ascend_patches, "lora_shrink"):
        return
    for schema, kernel in {
        f"lora_shrink({_ARGUMENTS}, float scale) -> ()": shrink,
        f"lora_expand({_ARGUMENTS}, SymInt start, SymInt size) -> ()": expand,
    }.items():
        name = _LIBRARY.define(schema)
        _LIBRARY.impl(name, kernel, "CompositeExplicitAutograd")
        _LIBRARY.impl(name, lambda *arguments: None, "Meta")
