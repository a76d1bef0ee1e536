"""compat_matrix.yaml: the releases that the patches were proved on."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.document import Field

PINNED = ("vllm", "vllm-ascend", "torch", "torch-npu")
_LOCK = ("torchvision", "transformers", "as_of")
_ROLE = r"vllm(_ascend)?(\.\w+)*(:\w+)?"


class Release(NamedTuple):
    pins: Mapping[str, str]  # with its newest vLLM and post-release
    vllms: tuple[str, ...]  # each vLLM that goes with it
    ascends: tuple[str, ...]  # the release itself, and then its post-releases
    cann: str
    lock: Mapping[str, str]
    schemas: str
    roles: Mapping[str, str]
    folder: Path  # of its generated files

    @property
    def name(self) -> str:
        return self.ascends[0]

    @property
    def pairs(self) -> list[dict[str, str]]:
        """The pins of each vllm-ascend with each vLLM, the newest last."""
        return [
            {**self.pins, "vllm": vllm, "vllm-ascend": ascend}
            for ascend in self.ascends
            for vllm in self.vllms
        ]

    def is_pinned_to(self, package: str, version: Version | None) -> bool:
        return any(version == Version(pins[package]) for pins in self.pairs)


def read_matrix(root: Path) -> dict[str, Release]:
    """By the version of vllm-ascend, oldest first."""
    top = document.read(root / "compat_matrix.yaml").fields(["schema", "releases"])
    top["schema"].one_of(["2"])
    releases: dict[str, Release] = {}
    for entry in top["releases"].each(at_least=1):
        release = _read_release(entry, root)
        if release.name in releases:
            entry.reject(f"repeats the release {release.name}")
        releases[release.name] = release
    return {name: releases[name] for name in sorted(releases, key=Version)}


def _read_release(entry: Field, root: Path) -> Release:
    row = entry.fields(["pins", "cann", "lock", "roles"], ["schemas"])
    typed = row["pins"].fields(PINNED)
    vllms, ascends = (
        tuple(sorted((each.version() for each in typed[name].one_or_more()), key=Version))
        for name in ("vllm", "vllm-ascend")
    )
    newest = {"vllm": vllms[-1], "vllm-ascend": ascends[-1]}
    pins = {name: newest.get(name) or typed[name].version() for name in PINNED}
    return Release(
        pins=pins,
        vllms=vllms,
        ascends=ascends,
        cann=row["cann"].version(),
        lock={name: value.text() for name, value in row["lock"].fields(_LOCK, ["triton"]).items()},
        schemas=row["schemas"].version() if "schemas" in row else pins["torch-npu"],
        roles={
            role: place.matching(_ROLE, "vllm_ascend.module:Class")
            for role, place in row["roles"].entries().items()
        },
        folder=root / "releases" / ascends[0],
    )


def in_range(release: str, versions: str) -> bool:
    """A release candidate counts as its release, unless the range itself names a candidate."""
    version = release if "rc" in versions else Version(release).base_version
    return SpecifierSet(versions).contains(version, prereleases=True)


def parse_version(text: str) -> Version | None:
    """The version less any `+local` part, or None where it is a source build's placeholder."""
    try:
        version = Version(Version(text).public)
    except InvalidVersion:
        return None
    return version if version.release >= (0, 2) else None  # 0.0.0, 0.1.dev1+g1234567


def find_pins(typed: str, releases: Collection[Release]) -> dict[str, str] | None:
    """By a version of vLLM or of vllm-ascend. One that several pairs share means the newest.

    With `vllm-ascend==` before it, it is a version of that package alone.
    """
    package, _, number = typed.rpartition("==")
    names = [name for name in ("vllm", "vllm-ascend") if package in ("", name)]
    for pins in reversed([pins for release in releases for pins in release.pairs]):
        if any(parse_version(number) == Version(pins[name]) for name in names):
            return pins
    return None


def identify(versions: Mapping[str, str], releases: Collection[Release]) -> Release | None:
    """The release that the installed version strings point to, if any."""
    released = _released_versions(versions)
    for release in reversed(list(releases)):
        if released and all(release.is_pinned_to(*each) for each in released.items()):
            return release
    return None


def nearest(versions: Mapping[str, str], releases: Collection[Release]) -> Release:
    """For any installation: the newest release that is not later than its final release."""
    for package in ("vllm-ascend", "vllm", "torch"):
        if version := parse_version(versions.get(package, "")):
            final = Version(version.base_version)
            earlier = [each for each in releases if Version(each.pairs[0][package]) <= final]
            return identify(versions, releases) or (earlier or list(releases)[:1])[-1]
    return list(releases)[-1]


def wrong_pair(versions: Mapping[str, str], releases: Collection[Release]) -> str | None:
    """Says so if one of the two is in the matrix, but with another partner."""
    released = _released_versions(versions)
    if len(released) < 2 or identify(versions, releases):
        return None
    rows = [identify({name: versions[name]}, releases) for name in released]
    pairs = [f"vllm {row.pins['vllm']} with vllm-ascend {row.name}" for row in rows if row]
    if not pairs:
        return None
    return (
        f"vllm {versions['vllm']} does not go with vllm-ascend {versions['vllm-ascend']}. "
        f"Install {' or '.join(pairs)}."
    )


def _released_versions(versions: Mapping[str, str]) -> dict[str, Version]:
    pair = {name: parse_version(versions.get(name, "")) for name in ("vllm", "vllm-ascend")}
    # A development build's number only guesses at the next release, so it contradicts nothing.
    return {name: v for name, v in pair.items() if v is not None and not v.is_devrelease}


def off_pin(versions: Mapping[str, str], release: Release) -> list[str]:
    return [
        f"{name} is {versions[name]}, but the image of vllm-ascend {release.name} pins {pin}."
        for name, pin in release.pins.items()
        if name in versions and not release.is_pinned_to(name, parse_version(versions[name]))
    ]
