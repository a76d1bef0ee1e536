"""What a process needs of the active patches.

These are plain classes, as a NamedTuple takes longer to define than three fixes take to load.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from vllm_ascend_patches.plan.files import digest, read_bytes

# Not pathlib, whose joins would take longer than the reads.
PACKAGE = os.path.dirname(os.path.dirname(__file__))
FIXES = "fixes.json"  # one for all releases, as they share most hooks


class Hook:
    """A decorated function of a fix, and what its target is on one release."""

    def __init__(self, function: str, target: str, symbol: str, mode: str, order: int) -> None:
        self.function = function  # "module:name", within this package
        self.target = target  # as the fix writes it
        self.symbol = symbol
        self.mode = mode  # "replaces" or "wraps"
        self.order = order  # the lowest is closest to upstream's code


class Fix:
    def __init__(self, patch: str, hooks: Sequence[Mapping[str, Any]], code: Sequence[str]) -> None:
        self.patch = patch
        self.hooks = [Hook(**each) for each in hooks]
        self.code = code  # its files, and those that it shares with other fixes


class Orders:
    """All that the runtime is told."""

    def __init__(self, fixes: Sequence[Fix], guards: Mapping[str, str], disabled: Sequence[str]):
        self.fixes = fixes
        self.guards = guards  # the symbol of each
        self.disabled = disabled


def read_fixes(folder: str, release: str) -> dict[str, Fix]:
    """Those that the release needs, by patch."""
    return {
        patch: Fix(patch, [fix["hooks"][n] for n in fix["releases"][release]], fix["code"])
        for patch, fix in json.loads(read_bytes(f"{folder}/{FIXES}")).items()
        if release in fix["releases"]
    }


def plan_digest(fixes: Sequence[Fix], root: str = PACKAGE) -> str:
    """The same in two processes only if they run the same fixes."""
    parts = [fix.patch.encode() for fix in fixes]
    parts += [f"{hook.function} {hook.symbol}".encode() for fix in fixes for hook in fix.hooks]
    files = sorted({file for fix in fixes for file in fix.code})
    return digest(b"\0".join(parts + [read_bytes(f"{root}/{file}") for file in files]))
