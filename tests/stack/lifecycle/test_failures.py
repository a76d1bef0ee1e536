"""The runtime where things go wrong, on vLLM's own modules."""

import importlib
import os
import sys

import pytest

import vllm_ascend_patches
from vllm_ascend_patches import InstallError

pytestmark = pytest.mark.stacks("0.10.2")

LAYERS = "vllm_ascend.ops.common_fused_moe"


def is_ours(function):
    return function.__code__.co_filename.endswith("runtime/edits.py")


def spoil_the_last_override():
    """The fix's other overrides are in place when this one raises."""
    from vllm_ascend_patches.runtime.edits import Edits

    install = Edits.install

    def failing(self, patch, module, override):
        if override.symbol == f"{LAYERS}:AscendFusedMoE.__init__":
            assert is_ours(module.AscendFusedMoE.maybe_all_reduce_tensor_model_parallel)
            raise ImportError("half-way")
        install(self, patch, module, override)

    Edits.install = failing


def test_a_failure_leaves_nothing_installed_and_stays_a_failure(fork):
    def before():
        layer = importlib.import_module(LAYERS).AscendFusedMoE
        utils = importlib.import_module("vllm_ascend.utils")
        stock = dict(vars(layer)), utils.register_ascend_customop
        spoil_the_last_override()
        for _ in range(2):
            with pytest.raises(InstallError, match=r"Could not install .* \(ImportError: half-way"):
                vllm_ascend_patches.apply()
        assert (dict(vars(layer)), utils.register_ascend_customop) == stock
        assert set(vllm_ascend_patches.status().values()) == {"pending"}

    def after():
        spoil_the_last_override()
        vllm_ascend_patches.apply()
        for _ in range(2):
            with pytest.raises(InstallError, match="half-way"):
                importlib.import_module(LAYERS)
        assert LAYERS not in sys.modules

    fork(before)
    fork(after)


def test_a_dormant_wrapper_is_installed_by_the_first_wake_alone(fork):
    def scenario():
        from vllm_ascend_patches.runtime.overrides import wake

        layer = importlib.import_module(LAYERS).AscendFusedMoE
        stock = layer.forward_impl
        vllm_ascend_patches.apply()
        assert layer.forward_impl is stock
        wake("shared-expert-tp-sum")
        wake("shared-expert-tp-sum")
        return layer.forward_impl.__wrapped__ is stock

    assert fork(scenario)


def test_aliases_made_before_us_are_rebound(fork):
    def scenario():
        from vllm_ascend.utils import register_ascend_customop

        sys.modules[__name__].under_another_name = register_ascend_customop
        vllm_ascend_patches.apply()
        return is_ours(sys.modules[__name__].under_another_name)

    assert fork(scenario)


def test_the_kill_switch_loads_neither_wrapt_nor_a_manifest(fork):
    def scenario():
        ours = [
            name for name in sys.modules if name.startswith(("wrapt", "vllm_ascend_patches.plan"))
        ]
        for name in ours:
            del sys.modules[name]
        vars(vllm_ascend_patches).pop("plan", None)
        os.environ["VLLM_ASCEND_PATCHES"] = '"None"'
        before = set(sys.modules)
        importlib.import_module("vllm_ascend_patches.plugin").register()
        return set(sys.modules) - before

    assert fork(scenario) == {"vllm_ascend_patches.plugin"}
