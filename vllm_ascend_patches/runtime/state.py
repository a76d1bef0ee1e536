"""What a fix remembers: about one of upstream's objects, or for the length of one call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Generic, TypeVar

_T = TypeVar("_T")


class State(Generic[_T]):
    """A value per object, under a key that names the fix's module. torch.compile can read it."""

    def __init__(self, module: str, name: str) -> None:
        self._key = f"{module}.{name}".replace(".", "_")

    def get(self, owner: object) -> _T | None:
        return getattr(owner, self._key, None)

    def set(self, owner: object, value: _T | None) -> None:
        if hasattr(owner, "data_ptr"):
            raise TypeError(f"A tensor cannot hold {self._key}: .to() and .clone() would drop it")
        vars(owner)[self._key] = value  # not setattr, by which a torch module would adopt a child


class Scoped(Generic[_T]):
    """A value that one hook hands to those that run inside it."""

    def __init__(self) -> None:
        self.value: _T | None = None

    @contextlib.contextmanager
    def holding(self, value: _T | None) -> Iterator[None]:
        outer, self.value = self.value, value
        try:
            yield
        finally:
            self.value = outer
