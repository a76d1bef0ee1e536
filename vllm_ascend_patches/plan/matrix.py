"""compat_matrix.yaml: the releases that the patches were proved on."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from vllm_ascend_patches.plan import document

PINNED = ("vllm", "vllm-ascend", "torch", "torch-npu")


class Release(NamedTuple):
    pins: Mapping[str, str]
    cann: str
    patches: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.pins["vllm"]


def read_matrix(file: Path, patch_ids: Collection[str]) -> dict[str, Release]:
    top = document.read(file).fields(["schema", "releases"])
    top["schema"].one_of(["1"])
    releases: dict[str, Release] = {}
    for entry in top["releases"].each(at_least=1):
        row = entry.fields(["pins", "cann", "patches"])
        pins = row["pins"].fields(PINNED)
        release = Release(
            {name: pins[name].version() for name in PINNED},
            row["cann"].text(),
            tuple(patch.one_of(patch_ids) for patch in row["patches"].each()),
        )
        if release.name in releases:
            pins["vllm"].reject(f"repeats the release {release.name}")
        releases[release.name] = release
    return releases


def parse_version(text: str) -> Version | None:
    """The version less any `+local` part, or None where it is a source build's placeholder."""
    try:
        version = Version(Version(text).public)
    except InvalidVersion:
        return None
    return version if version.release >= (0, 2) else None  # 0.0.0, 0.1.dev1+g1234567


def identify(versions: Mapping[str, str], releases: Sequence[Release]) -> Release | None:
    """The row that the installed version strings point to, if any."""
    telling = _telling(versions)
    for release in reversed(releases):
        if telling and all(Version(release.pins[name]) == v for name, v in telling.items()):
            return release
    return None


def wrong_pair(versions: Mapping[str, str], releases: Sequence[Release]) -> str | None:
    """Says so if one of the two is in the matrix, but with another partner."""
    telling = _telling(versions)
    if len(telling) < 2 or identify(versions, releases):
        return None
    rows = [identify({name: versions[name]}, releases) for name in telling]
    pairs = [f"vllm {row.name} with vllm-ascend {row.pins['vllm-ascend']}" for row in rows if row]
    if not pairs:
        return None
    return (
        f"vllm {versions['vllm']} does not go with vllm-ascend {versions['vllm-ascend']}. "
        f"Install {' or '.join(pairs)}."
    )


def _telling(versions: Mapping[str, str]) -> dict[str, Version]:
    pair = {name: parse_version(versions.get(name, "")) for name in ("vllm", "vllm-ascend")}
    # A development build's number only guesses at the next release, so it contradicts nothing.
    return {name: v for name, v in pair.items() if v is not None and not v.is_devrelease}


def off_pin(versions: Mapping[str, str], release: Release) -> list[str]:
    return [
        f"{name} is {versions[name]}, but the stack of vLLM {release.name} pins {pin}."
        for name, pin in release.pins.items()
        if name in versions and parse_version(versions[name]) != Version(pin)
    ]
