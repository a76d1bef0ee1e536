"""Packs a published sdist's Python package as a wheel. Its own build would need CANN."""

from __future__ import annotations

import os
import tarfile
import zipfile
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT, PyPISimple

from devtools.workspace import say

_WHEEL = "Wheel-Version: 1.0\nGenerator: devtools\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(name: str, version: str, target: Path) -> None:
    """The package, its metadata and its entry points are the sdist's, byte for byte."""
    package = name.replace("-", "_")
    info = f"{package}-{version}.dist-info"
    renamed = {
        "PKG-INFO": f"{info}/METADATA",
        f"{package}.egg-info/entry_points.txt": f"{info}/entry_points.txt",
    }
    sdist = _download(name, version, target.with_name("sdist.tar.gz"))
    with tarfile.open(sdist) as source, zipfile.ZipFile(target, "w") as wheel:
        for member in source:
            path = member.name.partition("/")[2]
            is_wanted = path in renamed or path.startswith(f"{package}/")
            if is_wanted and (file := source.extractfile(member)):
                wheel.writestr(renamed.get(path, path), file.read())
        wheel.writestr(f"{info}/WHEEL", _WHEEL)
        files = [*wheel.namelist(), f"{info}/RECORD"]
        wheel.writestr(f"{info}/RECORD", "".join(f"{file},,\n" for file in files))


def _download(name: str, version: str, target: Path) -> Path:
    say(f"Downloading the sdist of {name} {version}")
    with PyPISimple(os.environ.get("PIP_INDEX_URL", PYPI_SIMPLE_ENDPOINT)) as index:
        files = index.get_project_page(name, timeout=300).packages
        sdist = next(f for f in files if (f.version, f.package_type) == (version, "sdist"))
        index.download_package(sdist, target, timeout=300)
    return target
