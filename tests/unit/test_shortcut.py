"""The plan that a server takes without parsing is the planner's own, or is not taken."""

import shutil

import pytest

from vllm_ascend_patches import InputError
from vllm_ascend_patches.plan import shortcut
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State


@pytest.fixture
def installed(site, monkeypatch):
    def install(release="0.10.2"):
        stack = site(release)
        monkeypatch.syspath_prepend(stack.folder)
        return stack

    return install


@pytest.mark.parametrize("release", load_catalog().releases)
def test_it_agrees_with_the_planner(installed, release):
    plan = installed(release).plan()
    fixes, disabled = shortcut.default_plan({"VLLM_ASCEND_PATCHES": " Default "})
    assert list(map(vars, fixes)) == list(map(vars, plan.fixes()))
    assert disabled == plan.ids(State.DISABLED)
    assert shortcut.plan_digest(fixes) == plan.digest()


def test_any_other_source_or_selection_goes_to_the_planner(installed):
    stack = installed()
    assert shortcut.default_plan({"VLLM_ASCEND_PATCHES": "all"}) is None
    with pytest.raises(InputError):
        shortcut.default_plan({"VLLM_ASCEND_PATCHES_STRICT": "perhaps"})
    stack.edit("vllm.model_executor.models.glm4_moe", "tp_size > 1:", "tp_size > 2:")
    assert shortcut.default_plan({}) is None


@pytest.mark.parametrize("change", ["manifest", "folder", "plans"])
def test_a_changed_catalog_goes_to_the_planner(installed, checkout, monkeypatch, change):
    installed()
    monkeypatch.setattr(shortcut, "PACKAGE", str(checkout))
    assert shortcut.default_plan({})
    patch = checkout / "patches/shared_expert_tp_sum"
    if change == "folder":
        shutil.rmtree(patch)
    else:
        (patch / "manifest.yaml" if change == "manifest" else checkout / shortcut.PLANS).write_text(
            ""
        )
    assert shortcut.default_plan({}) is None
