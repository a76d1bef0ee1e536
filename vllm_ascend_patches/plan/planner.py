"""Joins the diagnoses and the selection into one decision a patch, and what to tell the user."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State, diagnose
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.fixes import Fix, Orders, plan_digest
from vllm_ascend_patches.plan.installation import Installation
from vllm_ascend_patches.plan.matrix import Release, identify, wrong_pair
from vllm_ascend_patches.plan.selection import Selection, select
from vllm_ascend_patches.plan.sources import Sources
from vllm_ascend_patches.variables import STRICT_VARIABLE, VARIABLE, is_strict, is_switched_off

_ENTRY_POINT = "vllm_ascend_patches"


class Plan(NamedTuple):
    catalog: Catalog
    installation: Installation
    release: Release | None  # that the version strings point to
    decisions: Mapping[str, Decision]
    mispaired: bool  # and the source does not say otherwise
    notices: list[str]
    warnings: list[str]
    errors: list[str]  # a server does not start with any

    @property
    def is_a_finding(self) -> bool:
        return bool(self.errors or self.mispaired or self.having(State.DRIFTED))

    def having(self, state: State) -> list[Decision]:
        return [decision for decision in self.decisions.values() if decision.state is state]

    def ids(self, state: State) -> list[str]:
        return [decision.patch.id for decision in self.having(state)]

    def source_release(self) -> str | None:
        """Known source outranks version strings. Releases that share a source share its faults."""
        found = Counter(each.finding.release for each in self.decisions.values() if each.finding)
        if found:
            return found.most_common(1)[0][0]
        return self.release.name if self.release and not self.installation.missing else None

    def fixes(self) -> list[Fix]:
        findings = [each.finding for each in self.having(State.ACTIVE) if each.finding]
        return sorted((each.fix for each in findings if each.fix), key=lambda fix: fix.patch)

    def orders(self) -> Orders:
        fixes, release = self.fixes(), self.source_release()
        guards = self.catalog.findings(release).guards if fixes and release else {}
        return Orders(fixes, guards, sorted(self.ids(State.DISABLED)))

    def digest(self) -> str:
        return plan_digest(self.fixes(), str(self.catalog.root))


def make_plan(catalog: Catalog, installation: Installation, environment: Mapping[str, str]) -> Plan:
    release = identify(installation.versions, catalog.releases.values())
    sources = Sources(installation.folders)
    decisions: dict[str, Decision] = {}
    needs: dict[str, set[str]] = {}
    for name, patch in catalog.patches.items():
        decision = diagnose(patch, catalog, installation, sources, release)
        unmet = [other for other in patch.requires if not decisions[other].state.is_unneeded]
        if decision.state.is_unneeded:
            unmet = []
        needs[name] = set(unmet).union(*(needs[other] for other in unmet))
        for other in (decisions[each] for each in unmet):
            if decision.state is State.ACTIVE and other.state.is_unknown:
                reason = f"it requires {other.patch.id}, where {other.reason}"
                # Unsupported patches share one reason, and so one line.
                reason = reason if other.state is State.DRIFTED else other.reason
                decision = Decision(patch, other.state, reason)
        decisions[name] = decision

    default = [name for name, patch in catalog.patches.items() if patch.in_default]
    selection = select(environment.get(VARIABLE, ""), needs, default)
    for name, decision in decisions.items():
        if decision.state is State.ACTIVE and name not in selection.chosen:
            reason = _why_left_out(decision, selection)
            decisions[name] = decision._replace(state=State.DISABLED, reason=reason)
    unknown = any(decision.state.is_unknown for decision in decisions.values())
    pairing = unknown and wrong_pair(installation.versions, catalog.releases.values())
    warnings = [pairing] if pairing else []
    plan = Plan(catalog, installation, release, decisions, bool(pairing), [], warnings, [])
    strict = not is_switched_off(environment) and is_strict(environment)
    _add_messages(plan, selection, strict)
    _check_guards(plan, sources)
    return plan


def as_vllm_loads_it(plan: Plan, environment: Mapping[str, str]) -> Plan:
    """For a report on a server that has not started. vLLM may not load the plugin at all."""
    # vLLM splits this list on commas and trims nothing.
    if _ENTRY_POINT in environment.get("VLLM_PLUGINS", _ENTRY_POINT).split(","):
        return plan
    left_out = {
        each.patch.id: each._replace(state=State.DISABLED, reason="VLLM_PLUGINS leaves us out")
        for each in plan.having(State.ACTIVE)
    }
    error = (
        "VLLM_PLUGINS keeps vLLM from loading this package, so a server would start unpatched. "
        f"Add {_ENTRY_POINT} to it, with a comma and no space, or unset it."
    )
    return plan._replace(decisions={**plan.decisions, **left_out}, errors=[*plan.errors, error])


def _check_guards(plan: Plan, sources: Sources) -> None:
    """A guard whose module has moved would wait for an import that never comes."""
    for symbol in plan.orders().guards.values():
        if not sources.fingerprint(symbol):
            plan.errors.append(
                f"Cannot check that the patches stay in place: {sources.file(module_of(symbol))} "
                f"has no {symbol.partition(':')[2]}. Install the released source, or start "
                f"unpatched with {VARIABLE}=none."
            )


def _why_left_out(decision: Decision, selection: Selection) -> str:
    if lost := selection.dropped.get(decision.patch.id):
        return f"{VARIABLE} removes {lost}, which it requires"
    if not decision.patch.in_default:
        return f"not in the default set, as hardware may forgive the fault; name it in {VARIABLE}"
    return f"{VARIABLE} leaves it out"


def _add_messages(plan: Plan, selection: Selection, strict: bool) -> None:
    unknown: dict[tuple[bool, State, str], list[str]] = {}
    for name, (_, state, reason, *_) in plan.decisions.items():
        if state.is_unneeded and name in selection.named:
            plan.notices.append(f"{name} is {state.value} here: {reason}.")
        elif state is State.DISABLED and name in selection.dropped:
            plan.warnings.append(f"{name} is disabled too: {reason}.")
        elif state.is_unknown and name in selection.chosen:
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
