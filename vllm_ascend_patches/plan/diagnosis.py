"""What the installed source and versions say of one patch, whatever the selection."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from packaging.version import Version

from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.findings import Finding
from vllm_ascend_patches.plan.installation import Installation
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.plan.matrix import Release, parse_version
from vllm_ascend_patches.plan.sources import Sources


class State(str, Enum):
    EXPIRED = "expired"
    ACTIVE = "active"
    DISABLED = "disabled"
    NOT_APPLICABLE = "not-applicable"
    UNSUPPORTED = "unsupported"
    DRIFTED = "drifted"

    @property
    def is_unneeded(self) -> bool:
        return self in (State.EXPIRED, State.NOT_APPLICABLE)

    @property
    def is_unknown(self) -> bool:
        return self in (State.UNSUPPORTED, State.DRIFTED)


class Decision(NamedTuple):
    patch: Manifest
    state: State
    reason: str
    finding: Finding | None = None  # where the source is known to be faulty


def diagnose(
    patch: Manifest,
    catalog: Catalog,
    installation: Installation,
    sources: Sources,
    release: Release | None,
) -> Decision:
    """`release` is the one that the version strings point to. Known source outranks it."""
    if installation.missing:
        absent = " and ".join(f"no {name}" for name in installation.missing)
        return Decision(patch, State.NOT_APPLICABLE, f"{absent} is installed")
    claimed = catalog.findings(release.name).patches.get(patch.id) if release else None
    if release and not claimed:
        return Decision(patch, State.UNSUPPORTED, f"nobody has examined {release.name} for it")
    if patch.expires and patch.expires.symbol and sources.fingerprint(patch.expires.symbol):
        return Decision(patch, State.EXPIRED, f"{patch.expires.symbol} shows upstream's fix")

    known = _recognise(patch, catalog, sources, claimed)
    if known and known.verdict == "faulty":
        return Decision(patch, State.ACTIVE, f"the {known.release} source has the fault", known)
    if known and known.verdict == "fixed":
        return Decision(patch, State.EXPIRED, f"the {known.release} source has the fix")
    return _by_version(patch, installation, sources, known or claimed)


def _recognise(
    patch: Manifest, catalog: Catalog, sources: Sources, claimed: Finding | None
) -> Finding | None:
    """The claimed release comes first, as it usually needs no parsing. Then the faulty ones."""
    if claimed and sources.matches(claimed.snapshot):
        return claimed
    others = sorted(catalog.findings_on(patch.id), key=lambda each: each.verdict != "faulty")
    return next((each for each in others if sources.matches(each.snapshot)), None)


def _by_version(
    patch: Manifest, installation: Installation, sources: Sources, likeliest: Finding | None
) -> Decision:
    version = parse_version(installation.versions.get("vllm-ascend", ""))
    fixed_in = patch.expires and patch.expires.release
    if fixed_in and version and version >= Version(fixed_in):
        return Decision(patch, State.EXPIRED, f"fixed in vllm-ascend {fixed_in}")
    if likeliest and likeliest.verdict == "fixed":
        return Decision(patch, State.EXPIRED, f"fixed in vllm-ascend {likeliest.release}")
    if likeliest and likeliest.verdict == "absent":
        return Decision(patch, State.NOT_APPLICABLE, f"{likeliest.release} does not have the fault")
    if likeliest:
        differences = dict.fromkeys(sources.differences(likeliest.snapshot))
        return Decision(patch, State.DRIFTED, "; ".join(differences))
    if patch.since and version and not version.is_devrelease and version < Version(patch.since):
        reason = f"the fault came with vllm-ascend {patch.since}"
        return Decision(patch, State.NOT_APPLICABLE, reason)
    pair = " with ".join(
        f"{name} {installation.versions.get(name, 'of no version')}"
        for name in ("vllm", "vllm-ascend")
    )
    return Decision(patch, State.UNSUPPORTED, f"{pair} is not in the matrix, nor is its source")
