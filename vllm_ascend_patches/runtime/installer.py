"""Installs patches as their targets' modules are imported: all of them, or none and an error."""

from __future__ import annotations

import contextlib
import importlib
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import wrapt

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.fixes import Fix, Hook
from vllm_ascend_patches.runtime.edits import GUARDS, Edits
from vllm_ascend_patches.runtime.hooks import Override
from vllm_ascend_patches.runtime.loading import load_override


class Installer:
    def __init__(self, fixes: Sequence[Fix], guards: Mapping[str, Override], edits: Edits) -> None:
        self._edits = edits
        self._guards = guards  # by symbol
        self._hooks: dict[str, list[tuple[str, Hook]]] = {module_of(each): [] for each in guards}
        # Targets outside vLLM are left alone until their switch is turned on.
        self._late: dict[str, list[Hook]] = {}
        for fix in fixes:
            for hook in fix.hooks:
                if hook.symbol.startswith("vllm"):
                    self._hooks.setdefault(module_of(hook.symbol), []).append((fix.patch, hook))
                else:
                    self._late.setdefault(fix.patch, []).append(hook)
        self._failure: str | None = None

    def start(self) -> None:
        for module in self._hooks:
            wrapt.register_post_import_hook(self._on_import, module)

    def raise_if_failed(self) -> None:
        if self._failure:
            raise InstallError(self._failure)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """On sys.meta_path after a failure: wrapt runs a hook once, so a retry would succeed."""
        if name in self._hooks:
            self.raise_if_failed()

    def _on_import(self, module: ModuleType) -> None:
        self.raise_if_failed()
        for patch, hook in self._hooks[module.__name__]:
            with self._all_or_none(patch):
                self._install(patch, hook, module)
                for late in self._late.pop(patch, ()):
                    self._await_switch(patch, late)
        for symbol, guard in self._guards.items():
            if module_of(symbol) == module.__name__:
                with self._all_or_none(GUARDS):
                    self._edits.install(GUARDS, module, symbol, guard, math.inf)

    def _install(self, patch: str, hook: Hook, root: object) -> None:
        override = load_override(hook)
        self._edits.install(patch, root, hook.symbol, override, hook.order)
        if override.when and self._refresh not in override.when.listeners:
            override.when.listeners.append(self._refresh)

    def _refresh(self, model: Any) -> None:
        self._edits.refresh()

    def _await_switch(self, patch: str, hook: Hook) -> None:
        switch = load_override(hook).when
        if switch is None:
            raise ValueError(f"its hook on {hook.symbol} needs a switch")
        switch.listeners.append(partial(self._install_late, patch, hook))

    def _install_late(self, patch: str, hook: Hook, model: Any) -> None:
        self.raise_if_failed()
        with self._all_or_none(patch):
            home = module_of(hook.symbol)
            if home == "model" and model is None:
                raise ValueError(f"its hook on {hook.symbol} needs turn_on(model)")
            root = type(model) if home == "model" else importlib.import_module(home)
            self._install(patch, hook, root)

    @contextlib.contextmanager
    def _all_or_none(self, patch: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._edits.undo()
            self._failure = self._failure or (
                f"Could not install {patch} ({type(error).__name__}: {error}). Please report "
                "this. VLLM_ASCEND_PATCHES can leave patches out, and their faults in."
            )
            sys.meta_path.insert(0, self)
            raise InstallError(self._failure) from error
