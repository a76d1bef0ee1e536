"""Imports a fix, and finds the overrides that the plan names."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from types import ModuleType

from vllm_ascend_patches.plan.fixes import PACKAGE, Hook
from vllm_ascend_patches.runtime.hooks import Override, overrides_of


def load_override(hook: Hook) -> Override:
    path, _, name = hook.function.partition(":")
    function = getattr(_import(path), name, None)
    if function is None or hook.target not in overrides_of(function):
        raise LookupError(
            f"{hook.function} does not override {hook.target}, unlike the plan. "
            "Reinstall the package or, in a checkout, run scripts/fingerprint"
        )
    return overrides_of(function)[hook.target]


def _import(path: str) -> ModuleType:
    name = f"vllm_ascend_patches.{path}"
    if not path.endswith(".fix"):
        return importlib.import_module(name)
    if name not in sys.modules:
        # Straight from its file: import's search would take longer than most fixes do.
        file = f"{PACKAGE}/{path.replace('.', '/')}.py"
        loader = SourceFileLoader(name, file)
        module = module_from_spec(ModuleSpec(name, loader, origin=file))
        module.__file__ = file
        loader.exec_module(module)
        sys.modules.setdefault(name, module)  # only now, or another thread could find half a fix
    return sys.modules[name]
