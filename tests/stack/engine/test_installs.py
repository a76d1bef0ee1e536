"""Every way of installing, with pip, into an image that has the stack, and outside the checkout."""

import subprocess
import zipfile

import pytest

from devtools.package import copy_checkout
from devtools.workspace import REPO

needs_the_sum = pytest.mark.needs("shared-expert-tp-sum")
MAIN_JOB = """
import wrapt
from vllm_ascend_patches.lab import experiment, runner
print("wrapt", wrapt.__version__, runner.__file__)
glm = experiment.tiny("glm4_moe", soc="a3", tp=2, expert_parallel=True)
print(runner.run(glm, "default").verdict)
"""
APPLY = """
import vllm_ascend_patches
vllm_ascend_patches.apply()
print(vllm_ascend_patches.status())
"""


def contents(image):
    """The stack's own entries are links, so a change to one would show as a change here."""
    return {
        (str(path), path.is_symlink())
        for path in image.folder.rglob("*")
        if not path.is_dir() or path.is_symlink() or image.site in path.parents
    }


def added(image):
    return {
        entry.name.partition("-")[0] for entry in image.site.iterdir() if not entry.is_symlink()
    }


@pytest.fixture
def clone(tmp_path):
    """A repository with the files of this checkout, committed or not."""
    folder = copy_checkout(tmp_path / "clone")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True, timeout=60)
    return folder


@pytest.mark.once
def test_the_wheel_is_small_and_adds_one_name(distributions):
    wheel, _ = distributions
    assert wheel.stat().st_size <= 1_000_000
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0].partition("-")[0] for name in names} == {"vllm_ascend_patches"}
    for file in (REPO / "patches").glob("[!_]*/[!_]*.*"):
        assert f"vllm_ascend_patches/{file.relative_to(REPO)}" in names
    for file in REPO.glob("vllm_ascend_patches/**/*.json"):
        is_a_record = file.stem in ("reproducers", "sweep", "traffic", "combinations")
        assert (str(file.relative_to(REPO)) in names) is not is_a_record


@pytest.mark.slow
@needs_the_sum
@pytest.mark.parametrize("way", ["wheel", "sdist", "git", "editable"])
def test_each_install_runs_the_main_job(image, distributions, clone, way):
    wheel, sdist = distributions
    what = {
        "wheel": [wheel, "--upgrade", "wrapt"],  # the newest that we allow
        "sdist": [sdist, "wrapt==1.14.1"],  # the oldest
        "git": [f"git+file://{clone}"],
        "editable": ["--editable", clone],
    }
    stack = set(image.site.iterdir())
    image.pip("install", *what[way])
    assert all(entry.is_symlink() for entry in stack)
    assert {name for name in added(image) if "editable" not in name} - {
        "__pycache__",
        "wrapt-stubs",
    } <= {"vllm_ascend_patches", "wrapt", "tree_sitter", "tree_sitter_bash"}
    shown = image.run(
        image.folder / "bin/vllm-ascend-patches", "emulate", "--", image.python, "-c", MAIN_JOB
    )
    assert shown.endswith("right\n")
    assert str(clone if way == "editable" else image.site) in shown


@pytest.mark.slow
@needs_the_sum
def test_the_offline_bundle_needs_no_index(image, tmp_path):
    bundle = tmp_path / "bundle"
    image.run(REPO / "scripts/bundle", bundle)
    assert all(len(list(bundle.glob(f"wrapt-*{cpu}.whl"))) == 5 for cpu in ("aarch64", "x86_64"))
    checked = image.run("sh", "-c", f"cd '{bundle}' && sha256sum --check SHA256SUMS")
    assert checked.count(": OK") == len(list(bundle.glob("*.whl")))
    image.pip("--isolated", "install", "--no-index", "--find-links", bundle, "vllm-ascend-patches")
    assert "shared-expert-tp-sum" in image.run(image.python, "-c", APPLY)


@pytest.mark.slow
@needs_the_sum
def test_read_only_with_no_home_and_then_uninstalled(image, distributions):
    image.pip("install", "wrapt", "tree-sitter", "tree-sitter-bash==0.23.3")
    before = contents(image)
    image.pip("install", distributions[0])
    locked = (
        'mount -o remount,bind,ro "$(findmnt -no TARGET -T .)" && ! touch x && exec env -i "$@"'
    )
    for command in (["-c", APPLY], ["-m", "vllm_ascend_patches", "list"]):
        shown = image.run("unshare", "-rm", "sh", "-c", locked, "sh", image.python, *command)
        assert "shared-expert-tp-sum" in shown
        image.run(image.python, *command)
    image.pip("uninstall", "--yes", "vllm-ascend-patches")
    assert contents(image) == before


@pytest.mark.slow
@needs_the_sum
@pytest.mark.parametrize("mode", ["compat", "lenient"], ids=["path", "finder"])
def test_vllm_installed_editable_from_source_is_found(image, distributions, tmp_path, mode):
    for package, version in [("vllm", "0.1.dev1+g1234567"), ("vllm_ascend", "0.10.2rc2.dev0")]:
        source = tmp_path / f"{package}-source"
        source.mkdir()
        (image.site / package).rename(source / package)
        for info in image.site.glob(f"{package}-*.dist-info"):
            info.unlink()
        (source / "pyproject.toml").write_text(
            f'[project]\nname = "{package}"\nversion = "{version}"\n'
            f'[tool.setuptools]\npackages = ["{package}"]\n'
        )
        image.pip("install", "--editable", source, f"--config-settings=editable_mode={mode}")
    image.pip("install", distributions[0])
    (image.folder / "vllm").mkdir()  # as in the official images' working directory
    for flags in ([], ["--path", image.site]):
        shown = image.run(image.python, "-m", "vllm_ascend_patches", "list", *flags)
        assert "vllm 0.1.dev1+g1234567, vllm-ascend 0.10.2rc2.dev0" in shown
        assert "shared-expert-tp-sum active" in " ".join(shown.split())
