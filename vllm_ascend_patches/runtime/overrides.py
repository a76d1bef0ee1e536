"""How a fix declares its overrides, and how they are loaded."""

from __future__ import annotations

import importlib
from typing import Any, Callable, NamedTuple

from vllm_ascend_patches.plan.manifest import Manifest, Variant

Function = Callable[..., Any]


class Override(NamedTuple):
    symbol: str
    mode: str  # "wraps", "replaces", or "guards": a wrapper of the runtime's own
    function: Function


def wraps(symbol: str) -> Callable[[Function], Override]:
    """The function runs in the symbol's place, with the original as an extra first argument."""
    return lambda function: Override(symbol, "wraps", function)


def replaces(symbol: str) -> Callable[[Function], Override]:
    """The function runs in the symbol's place."""
    return lambda function: Override(symbol, "replaces", function)


def load_overrides(patch: Manifest, variant: Variant) -> list[Override]:
    fix = importlib.import_module(f"vllm_ascend_patches.patches.{patch.folder.name}.{variant.fix}")
    overrides = [value for value in vars(fix).values() if isinstance(value, Override)]
    declared = sorted((override.symbol, override.mode) for override in overrides)
    # Only what the manifest lists was checked against the installed source.
    if declared != sorted(variant.targets.items()):
        raise ValueError(f"{fix.__file__} overrides {declared}, unlike its manifest")
    return overrides
