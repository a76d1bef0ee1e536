"""The oldest and the newest Python take the same fingerprints, and run `list`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from devtools.package import build_distributions
from devtools.workspace import REPO, UV, clean_environment
from vllm_ascend_patches.plan.catalog import Catalog

# Every top-level definition of the files that the patches name.
FINGERPRINTS = """
import ast, sys
from vllm_ascend_patches.plan.fingerprint import fingerprint
for file in sys.argv[1:]:
    tree = ast.parse(open(file, "rb").read())
    print(file, [fingerprint(tree, node.name) for node in tree.body if hasattr(node, "name")])
"""


def output(*command):
    # uv takes a Python from the path, or else downloads it. pyenv's are not on the path.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/*/bin")
    environment = {
        **clean_environment(),
        "PATH": os.pathsep.join([*map(str, pyenv), *os.get_exec_path()]),
    }
    return subprocess.run(
        command,
        cwd=REPO if command[0] == sys.executable else "/",
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_distributions(tmp_path_factory.mktemp("dist"))[0]


@pytest.mark.parametrize(("version", "resolution"), [("3.9", "lowest"), ("3.13", "highest")])
def test_another_python(wheel, site, cli, tmp_path, version, resolution):
    python = tmp_path / "venv/bin/python"
    output(UV, "venv", "-q", "--no-project", "--python", version, tmp_path / "venv")
    output(
        UV,
        "pip",
        "install",
        "-q",
        "--python",
        python,
        f"--resolution={resolution}",
        "--only-binary=:all:",
        wheel,
    )
    catalog, stack = Catalog(), site()
    found = catalog.findings("0.10.2rc1").patches.values()
    modules = {symbol.partition(":")[0] for each in found for symbol in each.snapshot.symbols}
    files = sorted(file for file in map(stack.file, modules) if file.exists())
    assert output(python, "-c", FINGERPRINTS, *files) == output(
        sys.executable, "-c", FINGERPRINTS, *files
    )

    for file in files:  # or a file's bytes would be recognised, and nothing parsed
        stack.write(file, file.read_bytes() + b"\n# changed\n")
    listed = json.loads(
        output(python, "-m", "vllm_ascend_patches", "list", "--json", "--path", stack.folder)
    )
    assert {each["id"] for each in listed["patches"]} == set(catalog.needed_on("0.10.2rc1"))
    assert listed == cli("list", "--json", "--path", stack.folder).json
