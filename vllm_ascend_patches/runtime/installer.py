"""Installs patches as their targets' modules are imported: all of them, or none and an error."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType

import wrapt

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.shortcut import Fix
from vllm_ascend_patches.runtime import guards
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Override, awake, load_overrides, on_wake


class Installer:
    def __init__(self, fixes: Sequence[Fix], checks: Sequence[Override], edits: Edits) -> None:
        """`fixes` come in the order in which they wrap a target that they share."""
        self._edits = edits
        self._checks = checks
        self._fixes_by_module: dict[str, list[Fix]] = {module_of(c.symbol): [] for c in checks}
        for fix in fixes:
            for module in sorted(set(map(module_of, fix.targets))):
                self._fixes_by_module.setdefault(module, []).append(fix)
        self._loaded: dict[str, list[Override]] = {}
        self._failure: str | None = None
        self._dormant: list[tuple[str, ModuleType, Override]] = []

    def start(self) -> None:
        on_wake.append(self._install_woken)
        for module in self._fixes_by_module:
            wrapt.register_post_import_hook(self._on_import, module)

    def raise_if_failed(self) -> None:
        if self._failure:
            raise InstallError(self._failure)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """On sys.meta_path after a failure: wrapt runs a hook once, so a retry would succeed."""
        if name in self._fixes_by_module:
            self.raise_if_failed()

    def _on_import(self, module: ModuleType) -> None:
        self.raise_if_failed()
        overrides: list[tuple[str, Override]] = []
        for fix in self._fixes_by_module[module.__name__]:
            if fix.patch not in self._loaded:
                with self._all_or_none(fix.patch):
                    self._loaded[fix.patch] = load_overrides(fix)
            overrides += [(fix.patch, each) for each in self._loaded[fix.patch]]
        # A replacement goes innermost. The sort is stable, so wrappers keep their order.
        overrides.sort(key=lambda pair: pair[1].mode != "replaces")
        for patch, override in [*overrides, *((guards.NAME, each) for each in self._checks)]:
            if module_of(override.symbol) == module.__name__:
                self._install(patch, module, override)

    def _install_woken(self) -> None:
        waiting, self._dormant = self._dormant, []
        self._edits.aliases.clear()  # imports since may have made more
        for each in waiting:
            self._install(*each)

    def _install(self, patch: str, module: ModuleType, override: Override) -> None:
        with self._all_or_none(patch):
            if override.dormant and patch not in awake:
                self._edits.watch(patch, module, override)
                self._dormant.append((patch, module, override))
            else:
                self._edits.install(patch, module, override)

    @contextlib.contextmanager
    def _all_or_none(self, patch: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._edits.undo()
            self._dormant.clear()
            self._failure = self._failure or (
                f"Could not install {patch} ({type(error).__name__}: {error}). Please report "
                "this. VLLM_ASCEND_PATCHES can leave patches out, and their faults in."
            )
            sys.meta_path.insert(0, self)
            raise InstallError(self._failure) from error
