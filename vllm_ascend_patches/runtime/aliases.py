"""Finds the names under which other modules have imported a function."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType


def names_of(home: ModuleType, name: str) -> list[tuple[object, str]]:
    """A function's own name, and every alias that a `from home import name` has made."""
    function = getattr(home, name)
    # Searching every module is slow, so the search goes on only while references are missing.
    references = sys.getrefcount(function) - 2  # less the variable and the argument
    found: dict[int, tuple[object, str]] = {}
    for module, namespace in _namespaces(_likeliest_first(home)):
        if namespace.get(name) is function:
            found[id(module)] = (module, name)
        if len(found) == references:
            return list(found.values())
    return [
        (module, alias)
        for module, namespace in _namespaces(list(sys.modules.values()))
        for alias, value in namespace.copy().items()
        if value is function
    ]


def _likeliest_first(home: ModuleType) -> Iterator[object]:
    yield home
    if package := sys.modules.get(home.__package__ or ""):
        yield from (package, *vars(package).values())
    # The newest first: a module that imports a name ends its import after that name's home.
    # Copying all names takes longer than the search. If an import cuts it short, the full one runs.
    with contextlib.suppress(RuntimeError):
        yield from (sys.modules.get(n) for n in reversed(sys.modules) if n.startswith("vllm"))


def _namespaces(objects: Iterable[object]) -> Iterator[tuple[object, dict[str, object]]]:
    for each in objects:
        if issubclass(type(each), ModuleType):
            # Lazy modules import on any ordinary attribute access.
            yield each, object.__getattribute__(each, "__dict__")
