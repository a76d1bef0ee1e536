"""Makes this process's plan once, reports it and hands it to the installer."""

from __future__ import annotations

import os
import threading
from functools import partial

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import Plan, make_plan
from vllm_ascend_patches.runtime import guards, log
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.installer import Installer, Job
from vllm_ascend_patches.runtime.overrides import load_overrides


class _Process:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._edits = Edits()
        self._active: list[str] = []
        self._installer: Installer | None = None

    def apply(self) -> None:
        with self._lock:
            if self._installer is None:
                plan = make_plan(load_catalog(), find_current(), os.environ)
                if plan.errors:
                    raise InstallError(" ".join(plan.errors))
                self._active = _ids(plan, State.ACTIVE)
                summary = f"{', '.join(self._active) or 'none'} (plan {plan.digest()})"
                self._installer = Installer(self._jobs(plan, summary), self._edits)
                self._installer.start()
                _report(plan, summary)
            self._installer.raise_if_failed()

    def status(self) -> dict[str, str]:
        # Some targets are in models that a server never imports, so the first one counts.
        applied = {edit.patch for edit in self._edits.made}
        return {name: "applied" if name in applied else "pending" for name in self._active}

    def _jobs(self, plan: Plan, summary: str) -> list[Job]:
        jobs = [
            Job(patch.id, variant.targets, partial(load_overrides, patch, variant))
            for patch, _, _, variant in plan.having(State.ACTIVE)
            if variant
        ]
        if jobs:
            checks = guards.Guards(summary, self._edits).overrides()
            jobs.append(Job(guards.NAME, [each.symbol for each in checks], lambda: checks))
        return jobs


this_process = _Process()


def _ids(plan: Plan, state: State) -> list[str]:
    return [decision.patch.id for decision in plan.having(state)]


def _report(plan: Plan, summary: str) -> None:
    if not plan.installation.missing:
        log.info(f"active: {summary}")
    if disabled := _ids(plan, State.DISABLED):
        log.info(f"disabled: {', '.join(disabled)}")
    for notice in plan.notices:
        log.info(notice)
    for warning in plan.warnings:
        log.warning(warning)
