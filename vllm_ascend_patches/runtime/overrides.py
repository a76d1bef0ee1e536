"""How a fix declares its overrides, and how they are loaded."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any, Callable

from vllm_ascend_patches.plan.shortcut import PACKAGE, Fix

Function = Callable[..., Any]

awake: set[str] = set()  # ids of patches
on_wake: list[Callable[[], None]] = []


class Override:  # not a NamedTuple, which takes longer to define than three fixes take to load
    def __init__(self, symbol: str, mode: str, function: Function, dormant: bool = False) -> None:
        self.symbol = symbol
        self.mode = mode  # "wraps", "replaces", or "guards": a wrapper of the runtime's own
        self.function = function
        self.dormant = dormant


def wraps(symbol: str, *, dormant: bool = False) -> Callable[[Function], Override]:
    """The function runs in the symbol's place, with the original as an extra first argument.

    A dormant wrapper is installed only by `wake`, so it costs other launches' steps nothing.
    """
    return lambda function: Override(symbol, "wraps", function, dormant)


def replaces(symbol: str) -> Callable[[Function], Override]:
    """The function runs in the symbol's place."""
    return lambda function: Override(symbol, "replaces", function)


def wake(patch: str) -> None:
    """For a fix to call, while the model is built, once it sees that it is needed."""
    if patch not in awake:
        awake.add(patch)
        for install in on_wake:
            install()


def load_overrides(fix: Fix) -> list[Override]:
    module = _import(fix.module)
    overrides = [value for value in vars(module).values() if isinstance(value, Override)]
    declared = sorted((override.symbol, override.mode) for override in overrides)
    # Only what the manifest lists was checked against the installed source.
    if declared != sorted(fix.targets.items()):
        raise ValueError(f"{module.__file__} overrides {declared}, unlike its manifest")
    return overrides


def _import(fix: str) -> ModuleType:
    """Straight from its file: import's search would take longer than most fixes do."""
    name = f"vllm_ascend_patches.patches.{fix}"
    if name not in sys.modules:
        file = f"{PACKAGE}/patches/{fix.replace('.', '/')}.py"
        loader = SourceFileLoader(name, file)
        spec = ModuleSpec(name, loader, origin=file)
        spec.has_location = True
        module = module_from_spec(spec)
        loader.exec_module(module)
        sys.modules.setdefault(name, module)  # only now, or another thread could find half a fix
    return sys.modules[name]
