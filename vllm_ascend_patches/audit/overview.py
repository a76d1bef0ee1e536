"""The patches of one installation, and those of each release."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.chip import warnings_about
from vllm_ascend_patches.plan.diagnosis import Decision
from vllm_ascend_patches.plan.matrix import find_pins, off_pin
from vllm_ascend_patches.plan.planner import Plan


@dataclass(frozen=True)
class Listed:
    id: str
    state: str
    reason: str
    severity: str
    summary: str
    upstream: Sequence[str]
    evidence: str


@dataclass(frozen=True)
class Listing:
    installed: Mapping[str, str | None]
    digest: str
    patches: Sequence[Listed]
    notices: Sequence[str]
    warnings: Sequence[str]
    errors: Sequence[str]
    chip: str | None  # that vllm-ascend was built for
    chip_checked: bool


@dataclass(frozen=True)
class MatrixRow:
    pins: Mapping[str, str]
    cann: str
    patches: Sequence[str]


@dataclass(frozen=True)
class Matrix:
    releases: Sequence[MatrixRow]  # one for each pair of vLLM and vllm-ascend


@dataclass(frozen=True)
class Requirements:
    requirements: Sequence[str]


def listed(decision: Decision) -> Listed:
    patch, state = decision.patch, decision.state.value
    described = (patch.severity, patch.summary, patch.upstream, patch.evidence)
    return Listed(patch.id, state, decision.reason, *described)


def list_patches(plan: Plan, *, unneeded_too: bool) -> Listing:
    decisions = [plan.decisions[name] for name in sorted(plan.decisions)]
    shown = [each for each in decisions if unneeded_too or not each.state.is_unneeded]
    versions, missing = plan.installation.versions, plan.installation.missing
    notices = [f"{name} is not installed, so no patch applies." for name in missing]
    if not shown and not notices:
        notices.append("This installation needs no patch; --all says why.")
    chip, off_pins = plan.installation.chip, off_pin(versions, plan.release) if plan.release else []
    return Listing(
        installed={name: versions.get(name) for name in ("vllm", "vllm-ascend")},
        digest=plan.digest(),
        patches=[listed(each) for each in shown],
        notices=notices + plan.notices,
        warnings=[*warnings_about(chip), *off_pins, *plan.warnings],
        errors=plan.errors,
        chip=chip.name if chip else None,
        chip_checked=bool(chip and chip.checked),
    )


def describe_matrix(catalog: Catalog) -> Matrix:
    return Matrix(
        [
            MatrixRow(pins, release.cann, catalog.needed_on(name))
            for name, release in catalog.releases.items()
            for pins in release.pairs
        ]
    )


def requirements(catalog: Catalog, version: str) -> Requirements:
    pins = find_pins(version, catalog.releases.values())
    if pins is None:
        known = ", ".join(vllm for each in catalog.releases.values() for vllm in each.vllms)
        raise InputError(f"The matrix has no vLLM release {version!r}. It has {known}.")
    return Requirements([f"{name}=={pin}" for name, pin in pins.items()])
