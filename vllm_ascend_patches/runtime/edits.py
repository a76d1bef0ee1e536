"""Sets overrides on live objects, and can take them all back."""

from __future__ import annotations

import functools
import sys
from types import ModuleType
from typing import Any, NamedTuple

import wrapt

from vllm_ascend_patches.runtime.overrides import Function, Override

_INHERITED = object()
# Most of a server's modules are in these, which know nothing of vLLM and so alias none of it.
_BELOW_VLLM = ("torch.", "transformers.", "sympy.", "scipy.", "numpy.", "openai.", "pydantic.")


class Edit(NamedTuple):
    patch: str
    symbol: str
    function: Function  # as installed


class Edits:
    def __init__(self) -> None:
        self.made: list[Edit] = []
        self.passing_through = False  # on an engine that the patches do not cover
        self._earlier: list[tuple[object, str, object]] = []

    def install(self, patch: str, module: ModuleType, override: Override) -> None:
        owner, name, found = wrapt.resolve_path(module, override.symbol.partition(":")[2])
        if isinstance(found, (staticmethod, classmethod)):
            function = self.plain_function(override, found.__func__)
            self._set(owner, name, type(found)(function))
        else:
            function = self.plain_function(override, found)
            for holder, alias in _names_of(found) if owner is module else [(owner, name)]:
                self._set(holder, alias, function)
        self.made.append(Edit(patch, override.symbol, function))

    def undo(self) -> None:
        self.made.clear()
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


def _names_of(function: object) -> list[tuple[object, str]]:
    """Its own name, and every alias that a `from module import function` has made."""
    return [
        (module, name)
        for module_name, module in list(sys.modules.items())
        if issubclass(type(module), ModuleType) and not module_name.startswith(_BELOW_VLLM)
        # Lazy modules import on any ordinary attribute access.
        for name, value in object.__getattribute__(module, "__dict__").copy().items()
        if value is function
    ]
