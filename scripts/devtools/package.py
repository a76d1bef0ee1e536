"""Builds this project's distributions."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from devtools.workspace import REPO, UV, run


def copy_checkout(folder: Path) -> Path:
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    return Path(shutil.copytree(REPO, folder, symlinks=True, ignore=leftovers))


def build_distributions(folder: Path) -> tuple[Path, Path]:
    """The wheel and the sdist."""
    with tempfile.TemporaryDirectory() as scratch:
        source = copy_checkout(Path(scratch, "source"))  # setuptools writes beside the source
        run(UV, "build", "-q", "--no-create-gitignore", "--out-dir", folder, source)
    return next(folder.glob("vllm_ascend_patches-*.whl")), next(folder.glob("*.tar.gz"))
