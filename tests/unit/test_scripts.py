"""The scripts that start a patch, add a release and remove stacks, in a copy of the checkout."""

import shutil

import pytest

from devtools import prune, stack
from vllm_ascend_patches.plan.catalog import Catalog

slow = pytest.mark.slow
TARGET = "eplb_adaptor.do_update_expert_map"


def catalog_of(clone):
    return Catalog(clone / "vllm_ascend_patches")


@slow
def test_a_new_patch_is_in_force_where_it_has_a_verdict(clone, script):
    refused = script("new-patch", "stale-mask", f"{TARGET}x")
    assert (refused.returncode, (clone / "patches/stale_mask").exists()) == (2, False)
    result = script("new-patch", "stale-mask", TARGET)
    assert result.returncode == 0, result.stderr
    found = list(catalog_of(clone).findings_on("stale-mask"))
    assert found
    assert all("eplb_adaptor" in catalog_of(clone).releases[each.release].roles for each in found)
    assert "0.9.2rc1.yaml has no verdict for stale-mask" in result.stderr


@slow
def test_a_release_is_added_with_the_patches_whose_source_it_shares(clone, script):
    """One is taken out first. Only what no other release shares is then left to examine."""
    before = catalog_of(clone).releases["0.10.0rc1"]
    needed = set(catalog_of(clone).needed_on(before.name))
    entries = (clone / "compat_matrix.yaml").read_text().split("\n\n")
    kept = [each for each in entries if f'"{before.name}"' not in each]
    (clone / "compat_matrix.yaml").write_text("\n\n".join(kept))
    (clone / f"verdicts/{before.name}.yaml").unlink()
    shutil.rmtree(before.folder)
    versions = {**before.pins, "cann": before.cann, "torchvision": "1", "transformers": "1"}
    result = script("add-release", *(f"--{name}={pin}" for name, pin in versions.items()))
    assert result.returncode == 0, result.stderr
    after = catalog_of(clone)
    assert after.releases[before.name].pins == before.pins
    # Its source has this module too, though no fix needs it there.
    unneeded = {"token_dispatchers": "vllm_ascend.ops.moe_dispatcher.token_dispatcher"}
    assert after.releases[before.name].roles == {**before.roles, **unneeded}
    assert after.releases[before.name].lock["as_of"] == "2025-08-08"
    assert set() < set(after.needed_on(before.name)) < needed
    assert f"{before.name}.yaml has no verdict for" in result.stderr


def test_prune_keeps_the_stacks_of_the_test_command(tmp_path, monkeypatch):
    monkeypatch.setattr(stack, "STACKS", tmp_path / "stacks")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    for folder in [*(each.folder for each in stack.every_stack()), tmp_path / "stacks/0.10.2"]:
        (folder / "bin").mkdir(parents=True)

    def left_by(*words):
        monkeypatch.setattr("sys.argv", ["prune", *words])
        prune.main()
        return {each for each in stack.STACKS.iterdir() if each.is_dir()}

    assert left_by() == {each.folder for each in stack.oldest_and_newest()}
    assert left_by("--keep", "0.9.2") == {stack.find("0.9.2").folder}
    assert left_by("--keep") == set()
