"""Cuts an operator's KV caches down to the pages that the call names, on the device."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

_TABLES = ("block_table", "block_tables")
_SLOTS = ("slot_indices", "index")
_CACHES = ("key_cache", "value_cache", "k_cache", "ckv_cache", "ctkv", "k_rope")
_CACHES_OF_FUSED_ATTENTION = ("key", "value", "key_rope")


class Pages:
    """`arguments` are those of one call, by name. Without a cache nothing is cut."""

    def __init__(self, operator: str, arguments: Mapping[str, Any]) -> None:
        given = {name: each for name, each in arguments.items() if isinstance(each, Tensor)}
        names = _CACHES_OF_FUSED_ATTENTION if "fused_infer" in operator else _CACHES
        self._caches: list[Tensor] = []
        self._addresses: Tensor | None = None
        address = next((name for name in (*_TABLES, *_SLOTS) if name in given), None)
        caches = [given[name] for name in names if name in given]
        if address and caches:
            self._caches, self._addresses = caches, given[address]
            unit = caches[0].shape[1] if address in _SLOTS else 1
            addresses = given[address].cpu()
            # Padding is negative, and a table's unused entries may be anything.
            is_real = (addresses >= 0) & (addresses < len(caches[0]) * unit)
            self._used, places = (addresses * is_real // unit).unique(return_inverse=True)
            renumbered = (places * unit + addresses % unit).to(addresses.dtype)
            self._renumbered = torch.where(is_real, renumbered, addresses)

    def on_host(self, tensor: Tensor) -> Tensor:
        """A copy of an argument or a result, as the emulator's kernel gets or gives it."""
        if tensor is self._addresses:
            return self._renumbered.clone()
        if any(_is_same(tensor, cache) for cache in self._caches):
            tensor = tensor.index_select(0, self._used.to(tensor.device))
        return tensor.cpu().clone()


def _is_same(first: Tensor, second: Tensor) -> bool:
    return (first.data_ptr(), first.shape) == (second.data_ptr(), second.shape)
