"""Sets overrides on live objects, and can take them all back."""

from __future__ import annotations

import functools
import sys
from types import ModuleType
from typing import Any

import wrapt

from vllm_ascend_patches.runtime.overrides import Function, Override

_INHERITED = object()


class Edits:
    def __init__(self) -> None:
        self._earlier: list[tuple[object, str, object]] = []

    def install(self, module: ModuleType, override: Override) -> None:
        owner, name, original = wrapt.resolve_path(module, override.symbol.partition(":")[2])
        if isinstance(original, (staticmethod, classmethod)):
            self._set(owner, name, type(original)(_plain_function(override, original.__func__)))
        elif isinstance(owner, ModuleType):
            patched = _plain_function(override, original)
            for holder, alias in _module_names_of(original):
                self._set(holder, alias, patched)
        else:
            self._set(owner, name, _plain_function(override, original))

    def undo(self) -> None:
        while self._earlier:
            owner, name, value = self._earlier.pop()
            if value is _INHERITED:
                delattr(owner, name)
            else:
                wrapt.apply_patch(owner, name, value)

    def _set(self, owner: object, name: str, value: object) -> None:
        earlier = vars(owner).get(name, _INHERITED)
        wrapt.apply_patch(owner, name, value)
        self._earlier.append((owner, name, earlier))


def _plain_function(override: Override, original: Function) -> Function:
    """Not a wrapt.FunctionWrapper: torch.compile would silently trace the original instead."""
    function = override.function
    leading = (original,) if override.mode == "wraps" else ()

    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        return function(*leading, *args, **kwargs)

    return patched


def _module_names_of(function: object) -> list[tuple[ModuleType, str]]:
    """Its own name, and every alias that a `from module import function` has made."""
    return [
        (module, name)
        for module in list(sys.modules.values())
        if issubclass(type(module), ModuleType)
        # Lazy modules import on any ordinary attribute access.
        for name, value in list(object.__getattribute__(module, "__dict__").items())
        if value is function
    ]
