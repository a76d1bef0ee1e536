"""Installs patches as their targets' modules are imported: all of them, or none and an error."""

from __future__ import annotations

import sys
from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Callable, NamedTuple

import wrapt

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.sources import module_of
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Override


class Job(NamedTuple):
    name: str
    targets: Collection[str]
    load: Callable[[], Sequence[Override]]  # not called before a target is imported


class Installer:
    def __init__(self, jobs: Sequence[Job], edits: Edits) -> None:
        """`jobs` come in the order in which they wrap a target that they share."""
        self._edits = edits
        self._jobs_by_module: dict[str, list[Job]] = {}
        for job in jobs:
            for module in sorted(set(map(module_of, job.targets))):
                self._jobs_by_module.setdefault(module, []).append(job)
        self._failure: str | None = None

    def start(self) -> None:
        for module in self._jobs_by_module:
            wrapt.register_post_import_hook(self._on_import, module)

    def raise_if_failed(self) -> None:
        if self._failure:
            raise InstallError(self._failure)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """On sys.meta_path after a failure: wrapt runs a hook once, so a retry would succeed."""
        if name in self._jobs_by_module:
            self.raise_if_failed()

    def _on_import(self, module: ModuleType) -> None:
        self.raise_if_failed()
        overrides: list[tuple[Job, Override]] = []
        try:
            for job in self._jobs_by_module[module.__name__]:
                overrides += [(job, each) for each in job.load()]
            # A replacement goes innermost. The sort is stable, so wrappers keep their order.
            overrides.sort(key=lambda pair: pair[1].mode != "replaces")
            for job, override in overrides:
                if module_of(override.symbol) == module.__name__:
                    self._edits.install(job.name, module, override)
        except Exception as error:
            self._edits.undo()
            self._failure = self._failure or (
                f"Could not install {job.name} ({type(error).__name__}: {error}). Please report "
                "this. VLLM_ASCEND_PATCHES can leave patches out, and their faults in."
            )
            sys.meta_path.insert(0, self)
            raise InstallError(self._failure) from error
