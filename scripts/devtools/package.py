"""Builds this project's distributions."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
from pathlib import Path

from devtools.workspace import REPO, UV, run

_LEFTOVERS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")


def checkout_digest() -> str:
    """Of all that a test can depend on."""
    digest = hashlib.sha256()
    for file in sorted(REPO.rglob("*")):
        path = file.relative_to(REPO)
        if file.is_file() and file.suffix != ".md" and not _LEFTOVERS("", list(path.parts)):
            digest.update(bytes(path) + file.read_bytes())
    return digest.hexdigest()[:16]


def copy_checkout(folder: Path) -> Path:
    return Path(shutil.copytree(REPO, folder, symlinks=True, ignore=_LEFTOVERS))


def build_distributions(folder: Path) -> tuple[Path, Path]:
    """The wheel and the sdist."""
    with tempfile.TemporaryDirectory() as scratch:
        source = copy_checkout(Path(scratch, "source"))  # setuptools writes beside the source
        run(UV, "build", "-q", "--no-create-gitignore", "--out-dir", folder, source)
    return next(folder.glob("vllm_ascend_patches-*.whl")), next(folder.glob("*.tar.gz"))
