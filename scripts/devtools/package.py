"""Builds this project's distributions."""

from __future__ import annotations

from pathlib import Path

from devtools.workspace import REPO, UV, run


def build_distributions(folder: Path) -> tuple[Path, Path]:
    """The wheel and the sdist. The wheel is made from the sdist, so no stale file gets in."""
    run(UV, "build", "-q", "--no-create-gitignore", "--out-dir", folder, REPO)
    return next(folder.glob("vllm_ascend_patches-*.whl")), next(folder.glob("*.tar.gz"))
