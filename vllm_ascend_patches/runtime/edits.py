"""Sets overrides on live objects, and can take them all back."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import wrapt

from vllm_ascend_patches.runtime.overrides import Function, Override

_INHERITED = object()


class Edit:
    def __init__(self, patch: str, symbol: str, function: Function) -> None:
        self.patch = patch
        self.symbol = symbol
        self.function = function  # as installed


class Edits:
    def __init__(self) -> None:
        self.made: list[Edit] = []
        self.watched: list[Edit] = []  # targets of dormant wrappers, as we found them
        self.passing_through = False  # on an engine that the patches do not cover
        self.aliases: dict[str, list[tuple[object, str]]] = {}
        self._earlier: list[tuple[object, str, object]] = []

    def install(self, patch: str, module: ModuleType, override: Override) -> None:
        path = override.symbol.partition(":")[2]
        if "." not in path and override.symbol not in self.aliases:
            self.aliases[override.symbol] = _names_of(module, path)
        owner, name, found = wrapt.resolve_path(module, path)
        if isinstance(found, (staticmethod, classmethod)):
            function = self.plain_function(override, found.__func__)
            self._set(owner, name, type(found)(function))
        else:
            function = self.plain_function(override, found)
            for holder, alias in self.aliases.get(override.symbol, [(owner, name)]):
                self._set(holder, alias, function)
        self.made.append(Edit(patch, override.symbol, function))

    def watch(self, patch: str, module: ModuleType, override: Override) -> None:
        """Or a wrapper that wakes later could land on another plugin's replacement unnoticed."""
        found = wrapt.resolve_path(module, override.symbol.partition(":")[2])[2]
        self.watched.append(Edit(patch, override.symbol, getattr(found, "__func__", found)))

    def undo(self) -> None:
        self.made.clear()
        self.watched.clear()
        while self._earlier:
            owner, name, value = self._earlier.pop()
            if value is _INHERITED:
                delattr(owner, name)
            else:
                wrapt.apply_patch(owner, name, value)

    def plain_function(self, override: Override, original: Function) -> Function:
        """Not a wrapt.FunctionWrapper: torch.compile would silently trace the original instead."""
        function = override.function
        leading = () if override.mode == "replaces" else (original,)
        is_fix = override.mode != "guards"

        @functools.wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            if self.passing_through and is_fix:
                return original(*args, **kwargs)
            return function(*(leading + args), **kwargs)

        return patched

    def _set(self, owner: object, name: str, value: object) -> None:
        earlier = vars(owner).get(name, _INHERITED)
        wrapt.apply_patch(owner, name, value)
        self._earlier.append((owner, name, earlier))


def _names_of(home: ModuleType, name: str) -> list[tuple[object, str]]:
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
