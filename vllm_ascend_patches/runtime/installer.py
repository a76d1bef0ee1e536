"""Installs patches as their targets' modules are imported: all of them, or none and an error."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import ModuleType

import wrapt

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.manifest import Manifest, Variant
from vllm_ascend_patches.plan.sources import module_of
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Override, load_overrides


class Installer:
    def __init__(self, patches: Sequence[tuple[Manifest, Variant]]) -> None:
        """`patches` come in the order in which they wrap a target that they share."""
        self._patches = patches
        self._modules = {patch.id: set(map(module_of, v.targets)) for patch, v in patches}
        self._done: set[str] = set()
        self._edits = Edits()
        self._failure: str | None = None

    def start(self) -> None:
        for module in sorted(set().union(*self._modules.values())):
            wrapt.register_post_import_hook(self._on_import, module)

    def status(self) -> dict[str, str]:
        # Some targets are in models that a server never imports, so the first one counts.
        return {
            name: "applied" if modules & self._done else "pending"
            for name, modules in self._modules.items()
        }

    def raise_if_failed(self) -> None:
        if self._failure:
            raise InstallError(self._failure)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """On sys.meta_path after a failure: wrapt runs a hook once, so a retry would succeed."""
        if any(name in modules for modules in self._modules.values()):
            self.raise_if_failed()

    def _on_import(self, module: ModuleType) -> None:
        self.raise_if_failed()
        overrides: list[tuple[str, Override]] = []
        name = ""
        try:
            for patch, variant in self._patches:
                name = patch.id
                if module.__name__ in self._modules[name]:
                    overrides += [(name, each) for each in load_overrides(patch, variant)]
            # A replacement goes innermost. The sort is stable, so wrappers keep their order.
            overrides.sort(key=lambda pair: pair[1].mode == "wraps")
            for name, override in overrides:  # noqa: B007 - the error below names it
                if module_of(override.symbol) == module.__name__:
                    self._edits.install(module, override)
        except Exception as error:
            self._fail(name, error)
            raise InstallError(self._failure) from error
        self._done.add(module.__name__)

    def _fail(self, name: str, error: Exception) -> None:
        self._edits.undo()
        self._done.clear()
        self._failure = self._failure or (
            f"The patch {name} could not be installed ({type(error).__name__}: {error}). "
            f"Please report this. VLLM_ASCEND_PATCHES=-{name} starts without it, fault included."
        )
        sys.meta_path.insert(0, self)
