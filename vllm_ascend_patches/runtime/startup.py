"""Makes this process's plan once, reports it and hands it to the installer."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import threading
from functools import partial
from types import ModuleType

import wrapt

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan import chip
from vllm_ascend_patches.plan.fixes import Orders, plan_digest
from vllm_ascend_patches.plan.shortcut import default_plan, folder_of
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.guards import Guards
from vllm_ascend_patches.runtime.installer import Installer


class _Process:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.edits = Edits()
        self._active: list[str] = []
        self._installer: Installer | None = None

    def apply(self) -> None:
        with self._lock:
            if self._installer is None and (plan := default_plan(os.environ) or _full_plan()):
                self._start(plan)
            if self._installer:
                self._installer.raise_if_failed()

    def status(self) -> dict[str, str]:
        # Some targets are in models that a server never imports, so the first one counts.
        applied = {patch for site in self.edits.sites.values() for patch in site.patches}
        return {name: "applied" if name in applied else "pending" for name in self._active}

    def _start(self, orders: Orders) -> None:
        fixes = orders.fixes
        self._active = [fix.patch for fix in fixes]
        digest = plan_digest(fixes)
        summary = f"{', '.join(self._active) or 'none'} (plan {digest})"
        if fixes:
            wrapt.register_post_import_hook(partial(_key_compiled_graphs, digest), "vllm.envs")
        guards = Guards(summary, digest, self.edits).overrides(orders.guards) if fixes else {}
        self._installer = Installer(fixes, guards, self.edits)
        self._installer.start()
        log.info(f"active: {summary}")
        if orders.disabled:
            log.info(f"disabled: {', '.join(orders.disabled)}")
        if multiprocessing.parent_process() is None:  # once a server, not in each of its workers
            with contextlib.suppress(LookupError):
                for warning in chip.warnings_about(chip.built_for(folder_of("vllm_ascend"))):
                    log.warning(warning)


this_process = _Process()


def _key_compiled_graphs(digest: str, envs: ModuleType) -> None:
    """vLLM keys them by all variables that it knows of."""
    envs.environment_variables["VLLM_ASCEND_PATCHES_PLAN"] = lambda: digest


def _full_plan() -> Orders | None:
    """None where there is no vllm-ascend to patch."""
    from vllm_ascend_patches.plan import catalog, installation, planner

    plan = planner.make_plan(catalog.Catalog(), installation.find_current(), os.environ)
    if plan.errors:
        raise InstallError(" ".join(plan.errors))
    for notice in plan.notices:
        log.info(notice)
    for warning in plan.warnings:
        log.warning(warning)
    return None if plan.installation.missing else plan.orders()
