"""What the installed source and versions say of one patch, whatever the selection."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from packaging.version import Version

from vllm_ascend_patches.plan.installation import Installation
from vllm_ascend_patches.plan.manifest import Manifest, Variant
from vllm_ascend_patches.plan.matrix import Release, parse_version
from vllm_ascend_patches.plan.sources import Sources, read_snapshots


class State(str, Enum):
    EXPIRED = "expired"
    ACTIVE = "active"
    DISABLED = "disabled"
    NOT_APPLICABLE = "not-applicable"
    UNSUPPORTED = "unsupported"
    DRIFTED = "drifted"

    @property
    def needless(self) -> bool:
        return self in (State.EXPIRED, State.NOT_APPLICABLE)

    @property
    def unknown_source(self) -> bool:
        return self in (State.UNSUPPORTED, State.DRIFTED)


class Decision(NamedTuple):
    patch: Manifest
    state: State
    reason: str
    # Both are set where the source is known faulty.
    variant: Variant | None = None
    release: str | None = None


def diagnose(
    patch: Manifest, installation: Installation, sources: Sources, release: Release | None
) -> Decision:
    """`release` is the matrix row that the version strings point to. Source outranks it."""
    snapshots = read_snapshots(patch)
    if installation.missing:
        absent = " and ".join(f"no {name}" for name in installation.missing)
        return Decision(patch, State.NOT_APPLICABLE, f"{absent} is installed")

    fixed_in, fixed_sources, fixed_symbol = patch.expires or (None, (), None)
    if fixed_symbol and sources.fingerprint(fixed_symbol):
        return Decision(patch, State.EXPIRED, f"{fixed_symbol} shows upstream's fix")
    faulty = {name: variant for variant in patch.variants for name in variant.releases}
    # The likeliest release first, which usually needs no parsing. Then the faulty ones.
    claimed = release.name if release else None
    likeliest = sorted(snapshots, key=lambda name: (name != claimed, name not in faulty))
    known = next((name for name in likeliest if sources.matches(snapshots[name])), None)
    if known in faulty:
        reason = f"the {known} source has the fault"
        return Decision(patch, State.ACTIVE, reason, faulty[known], known)
    if known in fixed_sources:
        return Decision(patch, State.EXPIRED, f"the {known} source has the fix")

    version = parse_version(installation.versions.get("vllm-ascend", ""))
    if fixed_in and version and version >= Version(fixed_in):
        return Decision(patch, State.EXPIRED, f"fixed in vllm-ascend {fixed_in}")
    if claimed in fixed_sources:
        return Decision(patch, State.EXPIRED, f"fixed in the {claimed} stack")
    if known or (claimed and claimed not in faulty):
        reason = f"{known or claimed} does not have the fault"
        return Decision(patch, State.NOT_APPLICABLE, reason)
    if claimed:
        differences = dict.fromkeys(sources.differences(snapshots[claimed]))
        return Decision(patch, State.DRIFTED, "; ".join(differences))
    if patch.since and version and not version.is_devrelease and version < Version(patch.since):
        reason = f"the fault came with vllm-ascend {patch.since}"
        return Decision(patch, State.NOT_APPLICABLE, reason)
    pair = " with ".join(
        f"{name} {installation.versions.get(name, 'of no version')}"
        for name in ("vllm", "vllm-ascend")
    )
    return Decision(patch, State.UNSUPPORTED, f"{pair} is not in the matrix, nor is its source")
