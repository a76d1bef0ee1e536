"""Makes this process's plan once, reports it and hands it to the installer."""

from __future__ import annotations

import logging
import os
import threading

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import Plan, make_plan
from vllm_ascend_patches.runtime.installer import Installer

# Under vLLM's logger, whose handler and level the operator has set.
_log = logging.getLogger("vllm.ascend_patches")
_lock = threading.RLock()
_installer: Installer | None = None


def apply() -> None:
    global _installer  # noqa: PLW0603 - patches are a property of the process
    with _lock:
        if _installer is None:
            plan = make_plan(load_catalog(), find_current(), os.environ)
            if plan.errors:
                raise InstallError(" ".join(plan.errors))
            active = plan.having(State.ACTIVE)
            _installer = Installer([(each.patch, each.variant) for each in active if each.variant])
            _installer.start()
            _report(plan)
        _installer.raise_if_failed()


def status() -> dict[str, str]:
    return _installer.status() if _installer else {}


def _report(plan: Plan) -> None:
    def ids(state: State) -> str:
        return ", ".join(decision.patch.id for decision in plan.having(state))

    if not plan.installation.missing:
        _log.info(
            "vllm-ascend-patches: active: %s (plan %s)", ids(State.ACTIVE) or "none", plan.digest()
        )
    if ids(State.DISABLED):
        _log.info("vllm-ascend-patches: disabled: %s", ids(State.DISABLED))
    for notice in plan.notices:
        _log.info("vllm-ascend-patches: %s", notice)
    for warning in plan.warnings:
        _log.warning("vllm-ascend-patches: %s", warning)
