import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from devtools import stack, wheels
from devtools.package import copy_checkout
from devtools.workspace import REPO
from model_folders import write
from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.lab import published
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.planner import make_plan

CATALOG = Catalog()
# The test command downloads only these, however many releases there are.
AT_HAND = {*(each.pins["vllm"] for each in stack.oldest_and_newest()), "0.10.2"}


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
        path = self.folder / module.replace(".", "/")
        return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")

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
        return Site(tmp_path / inside, stack.find(release).pins)

    return make


def pytest_generate_tests(metafunc):
    """A test that takes `vllm` runs for each one in the matrix, and is slow for most."""
    if "vllm" in metafunc.fixturenames:
        versions = [vllm for release in CATALOG.releases.values() for vllm in release.vllms]
        slow = [pytest.mark.slow]
        metafunc.parametrize(
            "vllm", [pytest.param(each, marks=slow * (each not in AT_HAND)) for each in versions]
        )


@pytest.fixture
def checkout(tmp_path):
    """A copy of the package, with the patches and the matrix, to spoil."""
    leftovers = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(REPO / "vllm_ascend_patches", tmp_path / "checkout", ignore=leftovers)


@pytest.fixture
def clone(tmp_path):
    """A copy of the whole repository."""
    return copy_checkout(tmp_path / "clone")


@pytest.fixture
def script(clone):
    def run(name, *args):
        command = [clone / "scripts" / name, *args]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)

    return run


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


@pytest.fixture
def paths():
    """The flags with which a command inspects a release's published source."""
    return lambda release: [
        f"--path={each}" for each in wheels.pair_sources(stack.find(release).pins)
    ]


@pytest.fixture
def models(tmp_path, monkeypatch):
    """A working directory with the folders glm, qwen, deepseek and dense."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("GLM", "QWEN", "DEEPSEEK"):
        write(tmp_path / name.lower(), getattr(published, name))
    write(tmp_path / "dense", {"model_type": "qwen3"})


@pytest.fixture
def audit(capsys, paths):
    def run(command, release="0.10.2", soc="a3", split=shlex.split):
        status = main(["audit", "--json", *paths(release), "--soc", soc, "--", *split(command)])
        report = json.loads(capsys.readouterr().out)
        assert status == int(report["verdict"] in ("exposed", "unknown"))
        met = [each for each in report["faults"] if each["certain"] and not each["requests"]]
        report["met"] = {each["id"]: each["status"] for each in met}
        return report

    return run
