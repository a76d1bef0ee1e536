"""The plan that a server takes without parsing is the planner's own, or is not taken."""

import json
import shutil

import pytest

from vllm_ascend_patches import InputError
from vllm_ascend_patches.plan import shortcut
from vllm_ascend_patches.plan.catalog import Catalog


@pytest.fixture
def installed(site, monkeypatch):
    def install(release="0.10.2"):
        stack = site(release)
        monkeypatch.syspath_prepend(stack.folder)
        return stack

    return install


def as_text(orders):
    return json.dumps(orders, default=vars)


def test_it_agrees_with_the_planner(installed, vllm):
    plan = installed(vllm).plan()
    orders = shortcut.default_plan({"VLLM_ASCEND_PATCHES": " Default "})
    assert as_text(orders) == as_text(plan.orders())


def test_any_other_source_or_selection_goes_to_the_planner(installed):
    stack = installed()
    assert shortcut.default_plan({"VLLM_ASCEND_PATCHES": "all"}) is None
    with pytest.raises(InputError):
        shortcut.default_plan({"VLLM_ASCEND_PATCHES_STRICT": "perhaps"})
    stack.edit("vllm.model_executor.models.glm4_moe", "tp_size > 1:", "tp_size > 2:")
    assert shortcut.default_plan({}) is None


@pytest.mark.parametrize("change", ["manifest", "folder", "index"])
def test_a_changed_catalog_goes_to_the_planner(installed, checkout, change):
    installed()
    assert shortcut.default_plan({}, str(checkout))
    patch = checkout / "patches/shared_expert_tp_sum"
    if change == "folder":
        shutil.rmtree(patch)
    else:
        file = patch / "manifest.yaml" if change == "manifest" else checkout / shortcut.INDEX
        file.write_text("")
    assert shortcut.default_plan({}, str(checkout)) is None


def test_a_server_reads_nothing_of_other_releases(installed, checkout):
    stack = installed()
    for release in Catalog(checkout).releases.values():
        for file in release.folder.iterdir() if release.name != "0.10.2rc1" else ():
            file.write_text("reading this would fail")
    expected = as_text(stack.plan().orders())
    assert as_text(stack.plan(Catalog(checkout)).orders()) == expected
    (checkout / "compat_matrix.yaml").unlink()
    assert as_text(shortcut.default_plan({}, str(checkout))) == expected
