"""A sliding window for a full graph: each token is a sequence of its own, with a mask.

The operator's band mode would be shorter, but its manual gives that no effect on a single query.
"""

from __future__ import annotations

import torch
from torch import Tensor


class WindowRows:
    """Buffers that stay in place, with a row for each token of the largest graph."""

    def __init__(self, window: int, tokens: int, block_size: int, device: torch.device) -> None:
        self._window, self._block_size = window, block_size
        blocks = -(-(window - 1) // block_size) + 1
        self._columns = torch.arange(blocks * block_size, device=device)
        self.block_table = torch.zeros(tokens, blocks, dtype=torch.int32, device=device)
        self.mask = torch.zeros(tokens, 1, 1, len(self._columns), dtype=torch.bool, device=device)
        self.lengths: list[int] = []

    def fill(self, tokens: int, query_lens: Tensor, contexts: Tensor, block_table: Tensor) -> None:
        """The lengths are on the host. Rows after the last query see one token."""
        requests, positions = torch.zeros(2, tokens, dtype=torch.int64)
        owners = torch.repeat_interleave(query_lens.long())
        requests[: len(owners)] = owners
        offsets = contexts - query_lens.cumsum(0)
        positions[: len(owners)] = offsets[owners] + torch.arange(len(owners))

        starts = (positions - self._window + 1).clamp_(min=0)
        first_blocks = starts // self._block_size
        origins = first_blocks * self._block_size
        columns = first_blocks[:, None] + torch.arange(self.block_table.shape[1])
        columns.clamp_(max=block_table.shape[1] - 1)  # a shorter row does not read that far
        places = requests[:, None] * block_table.shape[1] + columns

        device = self.mask.device
        self.block_table[:tokens] = block_table.flatten()[places.to(device)]
        self.mask[:tokens, 0, 0] = self._columns < (starts - origins).to(device)[:, None]
        self.lengths = (positions + 1 - origins).tolist()
