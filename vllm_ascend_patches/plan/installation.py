"""Finds the installed versions and the packages' folders, without importing them."""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.chip import Chip, built_for
from vllm_ascend_patches.plan.files import read_bytes
from vllm_ascend_patches.plan.fixes import PACKAGE
from vllm_ascend_patches.plan.matrix import PINNED, Release, in_range, nearest, read_matrix

_PACKAGES = {"vllm": "vllm", "vllm-ascend": "vllm_ascend"}
_METADATA = {"dist-info": "METADATA", "egg-info": "PKG-INFO"}


class Installation(NamedTuple):
    versions: Mapping[str, str]  # by distribution name
    folders: Mapping[str, Path]  # by import name

    @property
    def missing(self) -> list[str]:
        return [name for name, package in _PACKAGES.items() if package not in self.folders]

    @property
    def chip(self) -> Chip | None:
        folder = self.folders.get("vllm_ascend")
        return built_for(str(folder)) if folder else None


def find_current() -> Installation:
    """What this interpreter would import."""
    sites = [Path(entry) for entry in sys.path]
    versions = {name: found[0] for name, found in _versions(sites).items()}
    folders = {}
    for name, package in _PACKAGES.items():
        spec = importlib.util.find_spec(package)
        if spec is not None and spec.origin is not None:
            folders[package] = Path(spec.origin).parent
        elif name in versions:
            # A folder of that name in the working directory hides an editable install.
            folders[package] = _locate(package, sites)
    return Installation(versions, folders)


@functools.cache
def nearest_release() -> Release:
    """Of the matrix, to what this interpreter has installed."""
    versions = {name: found[0] for name, found in _versions(list(map(Path, sys.path))).items()}
    return nearest(versions, read_matrix(Path(PACKAGE)).values())


def is_release(versions: str) -> bool:
    """Whether the installed release is in that range of vllm-ascend."""
    return in_range(nearest_release().name, versions)


def has_cann(version: str) -> bool:
    """Whether the installed release comes with that CANN or a later one."""
    return Version(nearest_release().cann).release >= Version(version).release


def find_in(paths: Sequence[Path]) -> Installation:
    """What is installed in other site-packages folders, or in unpacked images."""
    sites = [site for path in paths for site in _sites(path)]
    versions = {}
    for name, found in _versions(sites).items():
        if len(set(found)) > 1:
            raise InputError(
                f"--path holds several versions of {name}: {', '.join(sorted(set(found)))}. "
                "Give the one site-packages folder that the server uses."
            )
        versions[name] = found[0]
    return Installation(
        versions,
        {
            package: _locate(package, sites)
            for name, package in _PACKAGES.items()
            if name in versions or any((site / package / "__init__.py").exists() for site in sites)
        },
    )


def _versions(sites: Sequence[Path]) -> dict[str, list[str]]:
    """Not by importlib.metadata, which would take as long as all the rest of our start-up."""
    found: dict[str, list[str]] = {}
    for site in sites:
        for entry in _entries(site):
            stem, _, kind = entry.rpartition(".")
            name = stem.partition("-")[0].lower().replace("_", "-")
            if name in PINNED and kind in _METADATA:
                match = re.search(r"(?m)^Version: *(\S+)", _text(site / entry / _METADATA[kind]))
                found.setdefault(name, []).append(match[1] if match else "unknown")
    return found


def _entries(site: Path) -> list[str]:
    try:
        return [entry for entry in os.listdir(site) if entry.endswith("-info")]
    except OSError:  # sys.path may name what is no folder
        return []


def _text(file: Path) -> str:
    try:
        return read_bytes(file).decode("utf-8", "replace")
    except OSError:
        return ""


def _sites(path: Path) -> list[Path]:
    if not os.path.isdir(path) or not os.access(path, os.R_OK | os.X_OK):
        raise InputError(
            f"--path {path} is no folder that can be read. "
            "Give a site-packages folder or an unpacked image."
        )
    prefixes = ("", "*/", "usr/local/*/", "usr/*/", "opt/*/", "opt/*/envs/*/", "root/*/envs/*/")
    nested = {s for prefix in prefixes for s in path.glob(f"{prefix}lib*/python3*/*-packages")}
    return [path.absolute(), *sorted(site.absolute() for site in nested)]


def _locate(package: str, sites: Sequence[Path]) -> Path:
    for site in sites:
        # Editable installs record absolute paths, which in an unpacked image start at its root.
        candidates = [site / package] + [
            root / str(folder).lstrip("/")
            for folder in _editable_folders(package, site)
            for root in (site, *site.parents)
        ]
        for folder in candidates:
            if (folder / "__init__.py").is_file():
                return folder
    raise InputError(
        f"{package} is installed, but its source is not in {', '.join(map(str, sites))}. "
        "If it is an editable install, give its source folder as one more --path."
    )


def _editable_folders(package: str, site: Path) -> Iterator[Path]:
    for file in site.glob("*.pth"):
        for line in _text(file).splitlines():
            if line.startswith("/"):
                yield Path(line.strip(), package)
    for file in site.glob("__editable___*_finder.py"):
        if match := re.search(rf"(?m)^MAPPING\b.*'{package}': '([^']+)'", _text(file)):
            yield Path(match[1])
