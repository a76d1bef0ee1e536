"""Finds the installed versions and the packages' folders, without importing them."""

from __future__ import annotations

import ast
import importlib.metadata
import importlib.util
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.matrix import PINNED

_PACKAGES = {"vllm": "vllm", "vllm-ascend": "vllm_ascend"}


class Installation(NamedTuple):
    versions: Mapping[str, str]  # by distribution name
    folders: Mapping[str, Path]  # by import name

    @property
    def missing(self) -> list[str]:
        return [name for name, package in _PACKAGES.items() if package not in self.folders]


def find_current() -> Installation:
    """What this interpreter would import."""
    versions = {}
    for name in PINNED:
        found = next(iter(importlib.metadata.distributions(name=name)), None)
        if found is not None:
            versions[name] = _version(found)
    folders = {}
    for name, package in _PACKAGES.items():
        spec = importlib.util.find_spec(package)
        if spec is not None and spec.origin is not None:
            folders[package] = Path(spec.origin).parent
        elif name in versions:
            # A folder of that name in the working directory hides an editable install.
            site = Path(str(importlib.metadata.distribution(name).locate_file("")))
            folders[package] = _locate(package, [site])
    return Installation(versions, folders)


def find_in(paths: Sequence[Path]) -> Installation:
    """What is installed in other site-packages folders, or in unpacked images."""
    sites = [site for path in paths for site in _sites(path)]
    versions = {}
    for name in PINNED:
        found = importlib.metadata.distributions(name=name, path=[str(site) for site in sites])
        distinct = sorted(set(map(_version, found)))
        if len(distinct) > 1:
            raise InputError(
                f"--path holds several versions of {name}: {', '.join(distinct)}. "
                "Give the one site-packages folder that the server uses."
            )
        if distinct:
            versions[name] = distinct[0]
    return Installation(
        versions,
        {
            package: _locate(package, sites)
            for name, package in _PACKAGES.items()
            if name in versions or any((site / package / "__init__.py").exists() for site in sites)
        },
    )


def _version(distribution: importlib.metadata.Distribution) -> str:
    # Parsing all of the metadata, which holds a README, would take many times as long.
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    match = re.search(r"(?m)^Version: *(\S+)", text)
    return match[1] if match else "unknown"


def _sites(path: Path) -> list[Path]:
    if not path.is_dir():
        raise InputError(f"--path {path} is no folder. Give a site-packages or an unpacked image.")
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
        for line in file.read_text("utf-8", "replace").splitlines():
            if line.startswith("/"):
                yield Path(line.strip(), package)
    for file in site.glob("__editable___*_finder.py"):
        mapping = re.search(r"(?m)^MAPPING\b.*?= *(\{.*\})", file.read_text("utf-8", "replace"))
        if mapping and (folder := ast.literal_eval(mapping[1]).get(package)):
            yield Path(folder)
