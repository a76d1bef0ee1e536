"""Tensors that look alike and must not be mixed up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, NewType, Union

import torch
from torch import Tensor

# Both are int32 [tokens, experts a token].
LogicalIds = NewType("LogicalIds", Tensor)  # as the router chose them
PhysicalIds = NewType("PhysicalIds", Tensor)  # rank * slots a rank + slot

# The row of each (token, choice), token by token, or -1 where another rank has it.
Places = NewType("Places", Tensor)


class Counts(NamedTuple):
    """How many rows each slot has."""

    values: Tensor

    def counts(self) -> Counts:
        return self


class Ends(NamedTuple):
    """Where each slot's rows end: the running sum of the counts."""

    values: Tensor

    def counts(self) -> Counts:
        return Counts(torch.cat([self.values[:1], self.values.diff()]))


Groups = Union[Counts, Ends]


class Rows(NamedTuple):
    """Hidden states: floats, or int8 with a float32 scale a row."""

    values: Tensor
    scales: Tensor | None = None


class Int8Experts(NamedTuple):
    """One tensor a slot, as dynamic EPLB keeps them."""

    gate_up: Sequence[Tensor]  # [hidden, 2 * intermediate]
    gate_up_scales: Sequence[Tensor]
    down: Sequence[Tensor]  # [intermediate, hidden]
    down_scales: Sequence[Tensor]  # in the model's dtype
