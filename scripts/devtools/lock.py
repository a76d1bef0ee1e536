"""Resolves everything that a stack installs beside vLLM and vllm-ascend into a lock file."""

from __future__ import annotations

from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from devtools import wheels
from devtools.workspace import UV, run
from vllm_ascend_patches.plan.matrix import Release

# For CUDA only, or pinned otherwise on Ascend.
_LEFT_OUT = ("torch", "xformers", "ray", "flashinfer", "nvidia", "opencv", "numpy", "transformers")
_ASCEND_NEEDS = ("numpy<2", "numba", "scipy", "pandas", "decorator", "msgpack", "setuptools<80")
_ASCEND_OPENCV = "opencv-python-headless<=4.11.0.86"  # later ones need numpy 2
_OURS = ("wrapt", "rich", "tree-sitter", "tree-sitter-bash==0.23.3")
_FOR_TESTS = ("pytest", "pytest-timeout", "hypothesis")


def lock_file(release: Release) -> Path:
    return release.folder / "lock.txt"


def write_lock(release: Release) -> None:
    pins, recipe = release.pins, release.lock
    wanted = [
        *_vllm_requirements(pins["vllm"]),
        *(*_ASCEND_NEEDS, _ASCEND_OPENCV, *_OURS, *_FOR_TESTS),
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
        # The official images uninstall triton too: vLLM would try to use it.
        *(f"--exclude-newer={recipe['as_of']}", "--no-emit-package=triton"),
        stdin="\n".join(wanted),
    )


def _vllm_requirements(version: str) -> list[str]:
    metadata = PathDistribution(next(wheels.sources("vllm", version).glob("*.dist-info")))
    return [
        line
        for line in metadata.requires or ()
        if "extra ==" not in line
        and not canonicalize_name(Requirement(line).name).startswith(_LEFT_OUT)
    ]
