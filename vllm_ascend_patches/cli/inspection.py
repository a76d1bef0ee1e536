"""What `list`, `show` and `audit` share: the plan that a server started here would make."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from vllm_ascend_patches.cli.output import Report
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.installation import find_current, find_in
from vllm_ascend_patches.plan.planner import Plan, make_plan

_ENTRY_POINT = "vllm_ascend_patches"


def inspect(paths: Sequence[Path] | None, environment: Mapping[str, str] = os.environ) -> Plan:
    plan = make_plan(load_catalog(), find_in(paths) if paths else find_current(), environment)
    # vLLM splits this list on commas and trims nothing.
    if _ENTRY_POINT in environment.get("VLLM_PLUGINS", _ENTRY_POINT).split(","):
        return plan
    shut_out = {
        each.patch.id: each._replace(state=State.DISABLED, reason="VLLM_PLUGINS leaves us out")
        for each in plan.having(State.ACTIVE)
    }
    error = (
        "VLLM_PLUGINS keeps vLLM from loading this package, so a server would start unpatched. "
        f"Add {_ENTRY_POINT} to it, with a comma and no space, or unset it."
    )
    return plan._replace(decisions={**plan.decisions, **shut_out}, errors=[*plan.errors, error])


def describe(decision: Decision) -> Report:
    patch = decision.patch
    return {
        "id": patch.id,
        "state": decision.state.value,
        "reason": decision.reason,
        "severity": patch.severity,
        "summary": patch.summary,
        "upstream": patch.upstream,
    }
