"""Published wheels, kept without their compiled parts."""

from __future__ import annotations

import re
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from devtools.workspace import CACHE, exclusive, run, say

_NATIVE = re.compile(r"\.so(\.\d+)*$")
_ONLY_AS_SDIST = {"vllm-ascend": ["0.23.0.post1"]}
# Only Python source is kept, so one platform's wheel serves every machine.
_PLATFORMS = ["manylinux1_x86_64", "manylinux2014_x86_64", "linux_x86_64"] + [
    f"manylinux_2_{minor}_x86_64" for minor in range(17, 40)
]


def download(name: str, version: str, folder: Path, python: str = "3.11") -> Path:
    """Fetch one wheel, as published, into an empty folder."""
    say(f"Downloading {name} {version}")
    run(
        *(sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:"),
        *(f"--platform={platform}" for platform in _PLATFORMS),
        *(f"--python-version={python}", f"--dest={folder}", f"{name}=={version}"),
    )
    return next(folder.glob("*.whl"))


def pure_wheel(name: str, version: str) -> Path:
    """The published wheel less its shared libraries. Every other file is kept byte for byte."""
    path = CACHE / "wheels" / f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    with exclusive(path):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                partial = Path(scratch, "partial")
                if version in _ONLY_AS_SDIST.get(name, ()):
                    from devtools import sdists  # tests in a stack import us, but lack its library

                    sdists.write_wheel(name, version, partial)
                else:
                    _copy_without_libraries(download(name, version, Path(scratch)), partial)
                partial.rename(path)
    return path


def _copy_without_libraries(published: Path, copy: Path) -> None:
    with zipfile.ZipFile(published) as source, zipfile.ZipFile(copy, "w") as target:
        for entry in source.infolist():
            if _NATIVE.search(entry.filename):
                continue
            data = source.read(entry)
            if entry.filename.endswith(".dist-info/RECORD"):
                rows = data.decode().splitlines(keepends=True)
                kept = [row for row in rows if not _NATIVE.search(row.split(",")[0])]
                data = "".join(kept).encode()
            elif entry.filename.endswith(".dist-info/WHEEL"):
                data = re.sub(rb"(?m)^Tag: .*$", b"Tag: py3-none-any", data)
            target.writestr(entry, data)


def sources(name: str, version: str) -> Path:
    """A folder with that release unpacked, as `list --path` reads it."""
    folder = CACHE / "sources" / f"{name}-{version}"
    with exclusive(folder):
        if not folder.exists():
            partial = folder.with_name(folder.name + ".partial")
            with zipfile.ZipFile(pure_wheel(name, version)) as wheel:
                wheel.extractall(partial)
            partial.rename(folder)
    return folder


def pair_sources(pins: Mapping[str, str]) -> list[Path]:
    return [sources(name, pins[name]) for name in ("vllm", "vllm-ascend")]
