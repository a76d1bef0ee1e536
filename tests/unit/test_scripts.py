"""The scripts that start a patch and add a release, in a copy of the checkout."""

import shutil
import subprocess

import pytest

from devtools.package import copy_checkout
from vllm_ascend_patches.plan.catalog import load_catalog

pytestmark = pytest.mark.slow
TARGET = "vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.forward_impl"


@pytest.fixture
def clone(tmp_path):
    return copy_checkout(tmp_path / "clone")


def script(clone, name, *args):
    command = [clone / "scripts" / name, *args]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)


def test_a_new_patch_is_in_force_at_once(clone):
    refused = script(clone, "new-patch", "stale-mask", f"{TARGET}x")
    assert (refused.returncode, (clone / "patches/stale_mask").exists()) == (2, False)
    result = script(clone, "new-patch", "stale-mask", TARGET)
    assert result.returncode == 0, result.stderr
    releases = load_catalog(clone).releases
    assert [name for name, each in releases.items() if "stale-mask" in each.patches] == ["0.12.0"]


def test_a_deleted_patch_leaves_the_matrix(clone):
    shutil.rmtree(clone / "patches/deepseek_fp16_scale")
    result = script(clone, "fingerprint")
    assert result.returncode == 0, result.stderr
    assert "deepseek-fp16-scale" not in load_catalog(clone).releases["0.10.2"].patches


def test_a_release_is_added_with_the_patches_whose_source_it_shares(clone):
    """vLLM 0.10.1 is taken out first, and must come back as it was."""
    before = load_catalog(clone).releases["0.10.1"]
    for file in [*clone.glob("patches/*/manifest.yaml"), clone / "scripts/stacks/recipes.yaml"]:
        text = file.read_text().replace('"0.10.1", ', "").replace('"0.10.1",\n', "\n")
        file.write_text(text.replace('"0.10.1":', "#"))
    rows = (clone / "compat_matrix.yaml").read_text().split("  - pins")
    kept = [row for row in rows if 'vllm: "0.10.1"' not in row]
    (clone / "compat_matrix.yaml").write_text("  - pins".join(kept))
    assert script(clone, "fingerprint").returncode == 0
    flags = [f"--{name}={pin}" for name, pin in before.pins.items()]
    flags += [f"--cann={before.cann}", "--torchvision=0.22.1", "--transformers=4.55.4"]
    result = script(clone, "add-release", *flags)
    assert result.returncode == 0, result.stderr
    assert load_catalog(clone).releases["0.10.1"] == before
