"""Make a folder that installs us with no index: our wheel, what images lack, and checksums."""

from __future__ import annotations

import argparse
import hashlib
import sys
import tempfile
from pathlib import Path

from devtools.package import build_distributions
from devtools.workspace import run, say

_PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13")
_CPUS = ("aarch64", "x86_64")
# These have wheels for all of those.
_DEPENDENCIES = ("wrapt==1.17.3", "tree-sitter==0.23.2", "tree-sitter-bash==0.23.3")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bundle", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    folder = parser.parse_args().folder.absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder; give a new one")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Renamed when whole, so that an interrupted run leaves nothing that looks like a bundle.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch, "bundle")
        _, sdist = build_distributions(partial)
        sdist.unlink()
        for python in _PYTHONS:
            say(f"Downloading the dependencies for Python {python}")
            for cpu in _CPUS:
                run(
                    *(sys.executable, "-m", "pip", "download", "-qq", "--only-binary=:all:"),
                    *(f"--python-version={python}", f"--platform=manylinux2014_{cpu}"),
                    *(f"--platform=manylinux1_{cpu}", f"--dest={partial}", *_DEPENDENCIES),
                )
        (partial / "SHA256SUMS").write_text(
            "".join(
                f"{hashlib.sha256(wheel.read_bytes()).hexdigest()}  {wheel.name}\n"
                for wheel in sorted(partial.glob("*.whl"))
            )
        )
        partial.replace(folder)
    print(folder)


if __name__ == "__main__":
    main()
