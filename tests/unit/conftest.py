import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from devtools import wheels
from devtools.workspace import REPO
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.planner import make_plan

CATALOG = load_catalog()


class Site:
    """A site-packages folder with the published source of a release, which a test may change."""

    def __init__(self, folder, pins):
        self.folder = folder
        for source in wheels.pair_sources(pins):
            # Links are quick to make. `write` replaces a link, so the original stays as it is.
            shutil.copytree(
                source,
                folder,
                dirs_exist_ok=True,
                copy_function=os.symlink,
                ignore=shutil.ignore_patterns("configs"),
            )

    def file(self, module):
        return self.folder / (module.replace(".", "/") + ".py")

    def write(self, file, data):
        file.unlink()
        file.write_bytes(data)

    def edit(self, module, old, new):
        text = self.file(module).read_bytes().decode()
        assert old in text
        self.write(self.file(module), text.replace(old, new).encode())

    def claim(self, package, version):
        (file,) = self.folder.glob(f"{package}-*.dist-info/METADATA")
        self.write(file, f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n".encode())

    def plan(self, catalog=CATALOG, **environment):
        return make_plan(catalog, find_in([self.folder]), environment)

    def states(self, **environment):
        return {name: each.state.value for name, each in self.plan(**environment).decisions.items()}


@pytest.fixture
def site(tmp_path):
    def make(release="0.10.2", inside="site"):
        return Site(tmp_path / inside, CATALOG.releases[release].pins)

    return make


@pytest.fixture
def checkout(tmp_path):
    """A copy of the patches and the matrix, to spoil."""
    root = tmp_path / "checkout"
    shutil.copytree(REPO / "patches", root / "patches")
    shutil.copy(REPO / "compat_matrix.yaml", root)
    return root


@pytest.fixture
def cli():
    def run(*args, python_flags=(), **environment):
        result = subprocess.run(
            [sys.executable, *python_flags, "-m", "vllm_ascend_patches", *map(str, args)],
            env={**os.environ, **environment},
            cwd=Path(REPO),
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert "Traceback" not in result.stderr
        result.json = json.loads(result.stdout) if "--json" in args and result.stdout else None
        return result

    return run
