"""LoRA's kernels in vllm-ascend's extension. A negative index leaves a row alone.

`bgmv` takes an adapter's index for each row, and `sgmv` one for each run of rows.
"""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch import Tensor

from .contract import require, require_dtype, require_halves, require_shape
from .registry import Function


def _bgmv_shrink(x: Tensor, weight: Tensor, indices: Tensor, y: Tensor, scale: float) -> None:
    require_halves(x=x, weight=weight)
    require_dtype(torch.float32, y=y)
    require_shape(len(indices), None, x=x, y=y)
    require(x.shape[1] > y.shape[1], "x must be wider than y")
    for rows, matrix in _adapters(weight, indices, y.shape[1], x.shape[1]):
        y[rows] = scale * (x[rows].float() @ matrix.T)


def _bgmv_expand(
    x: Tensor, weight: Tensor, indices: Tensor, y: Tensor, slice_offset: int, slice_size: int
) -> Tensor:
    """Adds to a slice of y's columns."""
    require_halves(y=y, weight=weight)
    require_shape(len(indices), None, x=x, y=y)
    require(x.shape[1] <= slice_size, "x must be no wider than the slice")
    require(0 <= slice_offset <= y.shape[1] - slice_size, "the slice must lie within y")
    columns = y[:, slice_offset : slice_offset + slice_size]
    for rows, matrix in _adapters(weight, indices, slice_size, x.shape[1]):
        if matrix.any():  # the kernel reads any x as float32, which zeros hide
            require_dtype(torch.float32, x=x)
            columns[rows] = (columns[rows].float() + x[rows] @ matrix.T).to(y.dtype)
    return y


def _sgmv_shrink(
    x: Tensor, weight: Tensor, lora_indices: Tensor, seq_len: Tensor, y: Tensor, scale: float
) -> None:
    _bgmv_shrink(x, weight, _for_each_row(lora_indices, seq_len, len(x)), y, scale)


def _sgmv_expand(
    x: Tensor,
    weight: Tensor,
    lora_indices: Tensor,
    seq_len: Tensor,
    y: Tensor,
    slice_offset: int,
    slice_size: int,
) -> Tensor:
    indices = _for_each_row(lora_indices, seq_len, len(x))
    return _bgmv_expand(x, weight, indices, y, slice_offset, slice_size)


def _for_each_row(indices: Tensor, lengths: Tensor, rows: int) -> Tensor:
    """Rows after the last run have no adapter."""
    require_dtype(torch.int64, lora_indices=indices, seq_len=lengths)
    require_shape(len(lengths), lora_indices=indices, seq_len=lengths)
    return torch.cat([indices.repeat_interleave(lengths), indices.new_full((rows,), -1)])[:rows]


def _adapters(
    weight: Tensor, indices: Tensor, outputs: int, inputs: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """Each adapter's rows and matrix. The kernels take its shape from x and y, not from weight."""
    require_dtype(torch.int64, indices=indices)
    require_shape(None, indices=indices)
    require(weight.dim() in (3, 4), "weight must have 3 or 4 dimensions")
    size = outputs * inputs
    for index in indices[indices >= 0].unique().tolist():
        problem = (
            f"adapter {index} lies beyond weight: {list(weight.shape)}, with {size} values each"
        )
        require((index + 1) * size <= weight.numel(), problem)
        matrix = weight.flatten()[index * size : (index + 1) * size].view(outputs, inputs)
        yield indices == index, matrix.float()


# By schema, as csrc/torch_binding.cpp declares them.
KERNELS: dict[str, Function] = {
    "bgmv_shrink(Tensor! x, Tensor! weight, Tensor! indices, Tensor! y, float scale) "
    "-> ()": _bgmv_shrink,
    "bgmv_expand(Tensor! x, Tensor! weight, Tensor! indices, Tensor! y, int slice_offset, "
    "int slice_size) -> Tensor": _bgmv_expand,
    "sgmv_shrink(Tensor! x, Tensor! weight, Tensor! lora_indices, Tensor! seq_len, Tensor! y, "
    "float scale) -> ()": _sgmv_shrink,
    "sgmv_expand(Tensor! x, Tensor! weight, Tensor! lora_indices, Tensor! seq_len, Tensor! y, "
    "int slice_offset, int slice_size) -> Tensor": _sgmv_expand,
}
# As csrc/torch_binding_meta.cpp has them: a tensor like y, which comes before the slice.
FAKES: dict[str, Function] = dict.fromkeys(
    ["bgmv_expand", "sgmv_expand"], lambda *arguments: torch.empty_like(arguments[-3])
)
