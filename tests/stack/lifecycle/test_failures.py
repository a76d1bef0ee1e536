"""The runtime where things go wrong, on vLLM's own modules."""

import importlib
import os
import pkgutil
import sys

import pytest

import vllm_ascend_patches
from vllm_ascend_patches import InstallError
from vllm_ascend_patches.plan.installation import nearest_release

pytestmark = pytest.mark.once

LAYER = nearest_release().roles["moe_layer"]
LAYERS = LAYER.partition(":")[0]
LOADER = "vllm.model_executor.model_loader.utils"


def is_ours(function):
    return function.__code__.co_filename.endswith("runtime/edits.py")


def spoil_a_late_override():
    """Other overrides are in place when this one raises."""
    from vllm_ascend_patches.runtime.edits import Edits

    install = Edits.install

    def failing(self, patch, root, symbol, *args):
        if (patch, symbol) == ("model-routing-function", f"{LAYER}.forward_impl"):
            assert is_ours(root.AscendFusedMoE.__init__)
            raise ImportError("half-way")
        install(self, patch, root, symbol, *args)

    Edits.install = failing


def test_a_failure_leaves_nothing_installed_and_stays_a_failure(fork):
    def before():
        layer, loader = pkgutil.resolve_name(LAYER), importlib.import_module(LOADER)
        unpatched = dict(vars(layer)), loader.initialize_model
        spoil_a_late_override()
        for _ in range(2):
            with pytest.raises(InstallError, match=r"Could not install .* \(ImportError: half-way"):
                vllm_ascend_patches.apply()
        assert (dict(vars(layer)), loader.initialize_model) == unpatched
        assert set(vllm_ascend_patches.status().values()) == {"pending"}

    def after():
        spoil_a_late_override()
        vllm_ascend_patches.apply()
        for _ in range(2):
            with pytest.raises(InstallError, match="half-way"):
                importlib.import_module(LAYERS)
        assert LAYERS not in sys.modules

    fork(before)
    fork(after)


def test_a_hook_runs_only_once_its_switch_is_on(fork):
    def scenario():
        from vllm_ascend_patches.runtime.startup import this_process

        pkgutil.resolve_name(LAYER)
        vllm_ascend_patches.apply()
        (site,) = [
            s for s in this_process.edits.sites.values() if s.symbol == f"{LAYER}.forward_impl"
        ]
        assert site.call is site.original
        (override,) = site.patches["model-routing-function"]
        override.when.turn_on()
        override.when.turn_on()
        return site.call is not site.original and site.running(guards_only=False) == [override]

    assert fork(scenario)


def test_aliases_made_before_us_are_rebound(fork):
    def scenario():
        sys.modules[__name__].under_another_name = importlib.import_module(LOADER).initialize_model
        vllm_ascend_patches.apply()
        return is_ours(sys.modules[__name__].under_another_name)

    assert fork(scenario)


def test_state_cannot_ride_on_a_tensor():
    import torch

    from vllm_ascend_patches.runtime.state import State

    with pytest.raises(TypeError, match="A tensor cannot hold"):
        State(__name__, "table").set(torch.ones(1), 1)


def test_the_kill_switch_loads_neither_wrapt_nor_a_manifest(fork):
    def scenario():
        for name in list(sys.modules):
            if name.startswith(("wrapt", "vllm_ascend_patches.plan")):
                del sys.modules[name]
        vars(vllm_ascend_patches).pop("plan", None)
        os.environ["VLLM_ASCEND_PATCHES"] = '"None"'
        before = set(sys.modules)
        importlib.import_module("vllm_ascend_patches.plugin").register()
        return set(sys.modules) - before

    assert fork(scenario) == {"vllm_ascend_patches.plugin"}
