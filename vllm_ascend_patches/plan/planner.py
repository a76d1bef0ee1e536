"""Joins the diagnoses and the selection into one decision a patch, and what to tell the user."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State, diagnose
from vllm_ascend_patches.plan.installation import Installation
from vllm_ascend_patches.plan.matrix import Release, identify, wrong_pair
from vllm_ascend_patches.plan.selection import Selection, select
from vllm_ascend_patches.plan.shortcut import Fix, plan_digest
from vllm_ascend_patches.plan.sources import Sources
from vllm_ascend_patches.variables import STRICT_VARIABLE, VARIABLE, is_strict, is_switched_off


class Plan(NamedTuple):
    installation: Installation
    release: Release | None
    decisions: Mapping[str, Decision]  # in the order of install
    mispaired: bool  # and the source does not say otherwise
    notices: list[str]
    warnings: list[str]
    errors: list[str]  # a server does not start with any

    def having(self, state: State) -> list[Decision]:
        return [decision for decision in self.decisions.values() if decision.state is state]

    def ids(self, state: State) -> list[str]:
        return [decision.patch.id for decision in self.having(state)]

    def fixes(self) -> list[Fix]:
        return [
            Fix(each.patch.id, f"{each.patch.folder.name}.{each.variant.fix}", each.variant.targets)
            for each in self.having(State.ACTIVE)
            if each.variant
        ]

    def digest(self) -> str:
        root = next(iter(self.decisions.values())).patch.folder.parents[1]
        return plan_digest(self.fixes(), str(root))


def make_plan(catalog: Catalog, installation: Installation, environment: Mapping[str, str]) -> Plan:
    release = identify(installation.versions, list(catalog.releases.values()))
    sources = Sources(installation.folders)
    decisions: dict[str, Decision] = {}
    needs: dict[str, set[str]] = {}
    for name, patch in catalog.patches.items():
        decision = diagnose(patch, installation, sources, release)
        unmet = [other for other in patch.requires if not decisions[other].state.needless]
        if decision.state.needless:
            unmet = []
        needs[name] = set(unmet).union(*(needs[other] for other in unmet))
        for other in (decisions[each] for each in unmet):
            if decision.state is State.ACTIVE and other.state.unknown_source:
                reason = f"it requires {other.patch.id}, where {other.reason}"
                # Unsupported patches share one reason, and so one line.
                reason = reason if other.state is State.DRIFTED else other.reason
                decision = Decision(patch, other.state, reason)
        decisions[name] = decision

    default = [name for name, patch in catalog.patches.items() if patch.evidence == "reproduced"]
    selection = select(environment.get(VARIABLE, ""), needs, default)
    for name, decision in decisions.items():
        if decision.state is State.ACTIVE and name not in selection.chosen:
            reason = _why_left_out(decision, selection)
            decisions[name] = decision._replace(state=State.DISABLED, reason=reason)
    unknown = any(decision.state.unknown_source for decision in decisions.values())
    pairing = unknown and wrong_pair(installation.versions, list(catalog.releases.values()))
    plan = Plan(
        installation, release, decisions, bool(pairing), [], [pairing] if pairing else [], []
    )
    _add_messages(
        plan, selection, strict=not is_switched_off(environment) and is_strict(environment)
    )
    return plan


def _why_left_out(decision: Decision, selection: Selection) -> str:
    if lost := selection.dropped.get(decision.patch.id):
        return f"{VARIABLE} removes {lost}, which it requires"
    if decision.patch.evidence == "contract":
        return f"not in the default set, as hardware may forgive the fault; name it in {VARIABLE}"
    return f"{VARIABLE} leaves it out"


def _add_messages(plan: Plan, selection: Selection, strict: bool) -> None:
    unknown: dict[tuple[bool, State, str], list[str]] = {}
    for name, (_, state, reason, *_) in plan.decisions.items():
        if state.needless and name in selection.named:
            plan.notices.append(f"{name} is {state.value} here: {reason}.")
        elif state is State.DISABLED and name in selection.dropped:
            plan.warnings.append(f"{name} is disabled too: {reason}.")
        elif state.unknown_source and name in selection.chosen:
            unknown.setdefault((strict or name in selection.named, state, reason), []).append(name)
    for (fatal, state, reason), names in unknown.items():
        message = f"Cannot apply {', '.join(names)} ({state.value}): {reason}."
        if fatal:
            insisting = STRICT_VARIABLE if strict else VARIABLE
            plan.errors.append(
                f"{message} Install the released source, or start unpatched by not insisting "
                f"on it in {insisting}."
            )
        else:
            plan.warnings.append(f"{message} The fault may still be there.")
