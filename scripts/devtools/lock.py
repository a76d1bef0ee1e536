"""Resolves everything that a stack installs beside vLLM and vllm-ascend into a lock file."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from devtools import wheels
from devtools.workspace import UV, run
from vllm_ascend_patches.plan.matrix import Release

# For CUDA only, or pinned otherwise on Ascend.
_LEFT_OUT = (
    *("torch", "xformers", "ray", "flashinfer", "nvidia", "opencv", "numpy", "transformers"),
    *("tilelang", "fastsafetensors", "quack", "tokenspeed", "humming"),
)
_AS_ON_ASCEND = ("numpy", "fastapi")
_ASCEND_NEEDS = (
    *("numba", "scipy", "pandas", "decorator", "msgpack"),
    *("opencv-python-headless", "setuptools<80"),
)
_OURS = ("wrapt", "rich", "tree-sitter", "tree-sitter-bash==0.23.3")
_FOR_TESTS = ("pytest", "pytest-timeout", "hypothesis")


def lock_file(release: Release) -> Path:
    return release.folder / "lock.txt"


def write_lock(release: Release) -> None:
    pins, recipe = release.pins, release.lock
    wanted = [
        *(line for name, line in _requirements("vllm", pins) if not name.startswith(_LEFT_OUT)),
        *(line for name, line in _requirements("vllm-ascend", pins) if name in _AS_ON_ASCEND),
        *(*_ASCEND_NEEDS, *_OURS, *_FOR_TESTS),
        f"torch=={pins['torch']}",
        f"torchvision=={recipe['torchvision']}",
        f"transformers=={recipe['transformers']}",
    ]
    path = lock_file(release)
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)  # uv would prefer the versions in it
    run(
        *(UV, "pip", "compile", "-", "-q", "--no-header", "--no-annotate", "--output-file", path),
        *("--python-version=3.11", "--python-platform=x86_64-manylinux_2_31"),
        # The official images uninstall the Triton that torch brings.
        *(f"--exclude-newer={recipe['as_of']}", "--no-emit-package=triton"),
        stdin="\n".join(wanted),
    )
    if "triton" in recipe:
        path.write_text(f"{path.read_text()}triton=={recipe['triton']}\n")


def _requirements(package: str, pins: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each with the name of what it requires."""
    metadata = PathDistribution(next(wheels.sources(package, pins[package]).glob("*.dist-info")))
    lines = [line for line in metadata.requires or () if "extra ==" not in line]
    return [(canonicalize_name(Requirement(line).name), line) for line in lines]
