"""How a fix declares its overrides, and how they are loaded."""

from __future__ import annotations

import importlib
from typing import Any, Callable, NamedTuple

from vllm_ascend_patches.plan.shortcut import Fix

Function = Callable[..., Any]

awake: set[str] = set()  # ids of patches
on_wake: list[Callable[[], None]] = []


class Override(NamedTuple):
    symbol: str
    mode: str  # "wraps", "replaces", or "guards": a wrapper of the runtime's own
    function: Function
    dormant: bool = False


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
    module = importlib.import_module(f"vllm_ascend_patches.patches.{fix.module}")
    overrides = [value for value in vars(module).values() if isinstance(value, Override)]
    declared = sorted((override.symbol, override.mode) for override in overrides)
    # Only what the manifest lists was checked against the installed source.
    if declared != sorted(fix.targets.items()):
        raise ValueError(f"{module.__file__} overrides {declared}, unlike its manifest")
    return overrides
