"""What a fix remembers: about one of upstream's objects, or for the length of one call."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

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

    def holding(self, value: _T | None) -> _Holding:
        return _Holding(self, value)


class _Holding:
    """A class, as torch.compile cannot trace contextlib's generators."""

    def __init__(self, scoped: Scoped[Any], value: object) -> None:
        self._scoped, self._value = scoped, value

    def __enter__(self) -> None:
        self._outer, self._scoped.value = self._scoped.value, self._value

    def __exit__(self, *error: object) -> None:
        self._scoped.value = self._outer
