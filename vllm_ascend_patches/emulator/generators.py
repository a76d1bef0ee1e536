"""The device's random generator: a seed, and an offset that draws advance and callers may set."""

from __future__ import annotations

import hashlib
from typing import Any

import torch
from torch import Tensor

# op-plugin's exponential_ is one uniform_, which asks for 10 values, in whole groups of four.
_OFFSET_PER_DRAW = 12
_exponential = Tensor.exponential_


class DeviceGenerator(torch._C.Generator):
    _offset = 0

    def manual_seed(self, seed: int) -> DeviceGenerator:
        self._offset = 0
        super().manual_seed(seed)
        return self

    def get_offset(self) -> int:
        return self._offset

    def set_offset(self, offset: int) -> DeviceGenerator:
        if offset < 0 or offset % 4:
            raise RuntimeError("offset must be a multiple of 4")
        self._offset = offset
        return self

    def next_draw(self) -> torch._C.Generator:
        """Its values depend on the seed and the offset alone. They are not the device's values."""
        place = hashlib.sha256(f"{self.initial_seed()} {self._offset}".encode()).digest()
        self._offset += _OFFSET_PER_DRAW
        return torch._C.Generator().manual_seed(int.from_bytes(place[:4], "big"))


def exponential_(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    if isinstance(generator := kwargs.get("generator"), DeviceGenerator):
        kwargs["generator"] = generator.next_draw()
    return _exponential(tensor, *args, **kwargs)
