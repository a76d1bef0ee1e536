"""One suite that every patch passes, on the real packages of each stack that needs it."""

import ast
import functools
import importlib
import inspect
import logging
import os
import shutil
import sys
import types

import pytest
import torch

import vllm_ascend_patches
from vllm_ascend_patches.plan import catalog, planner
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.manifest import Expiry
from vllm_ascend_patches.plan.matrix import in_range
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.plan.sources import Sources
from vllm_ascend_patches.runtime import startup
from vllm_ascend_patches.runtime.loading import load_override

CATALOG = Catalog()
PLAN = make_plan(CATALOG, find_current(), {"VLLM_ASCEND_PATCHES": "all"})
# vLLM 0.11.0 cannot import this model without Triton, which its stack lacks.
NEEDS_TRITON = "vllm.model_executor.models.qwen3_next" * (PLAN.release.name == "0.11.0")
HOOKS = {
    fix.patch: [hook for hook in fix.hooks if module_of(hook.symbol) != NEEDS_TRITON]
    for fix in PLAN.fixes()
}
pytestmark = pytest.mark.parametrize("patch", HOOKS)


def import_targets():
    # The order of a worker's start: vllm-ascend's modules cannot be imported in just any.
    if in_range(PLAN.release.name, "<0.10"):  # its plugin makes torch 2.5 take vLLM's custom ops
        importlib.import_module("vllm_ascend").register_model()
    importlib.import_module(module_of(PLAN.release.roles["worker"]))
    importlib.import_module("vllm_ascend.ops")
    for hook in (hook for hooks in HOOKS.values() for hook in hooks):
        root_of(hook)


class Model(torch.nn.Module):
    """The class on which hooks of `model:__call__` land."""


def root_of(hook):
    module = module_of(hook.symbol)
    return Model if module == "model" else importlib.import_module(module)


def live(hook):
    *path, name = hook.symbol.partition(":")[2].split(".")
    owner = functools.reduce(inspect.getattr_static, path, root_of(hook))
    found = inspect.getattr_static(owner, name)
    if name == "__init__" and "super" in found.__code__.co_names and owner.__name__ != path[-1]:
        found = inspect.getattr_static(owner.__base__, name)  # upstream's subclass took the name
    found = getattr(found, "__func__", found)
    # From 0.18 on, vllm-ascend wraps some of our targets too, and keeps what it found in a global.
    names = found.__code__.co_names if type(found) is types.FunctionType else ()
    saved = [found.__globals__.get(each) for each in names if each.startswith("_original_")]
    entries = [site.entry for site in startup.this_process.edits.sites.values()]
    return next((each for each in saved if each in entries), found)


def running(hook):
    """The wrappers that a call of the hook's target meets, outermost first."""
    sites = {site.entry: site for site in startup.this_process.edits.sites.values()}
    found = []
    if type(live(hook)) is types.FunctionType and live(hook) in sites:  # so not a wrapt proxy
        site = sites[live(hook)]
        call = site.call
        while call is not site.original:
            closure = inspect.getclosurevars(call).nonlocals
            found.append(closure["wrapper"])
            call = closure["inner"]
    return found


def switch_on(patch):
    for override in map(load_override, HOOKS[patch]):
        if override.when:
            override.when.turn_on(Model())


def times_run(patch):
    """For each of its hooks. One that it shares with other patches counts only if it is active."""
    is_active = patch in vllm_ascend_patches.status()
    own = [hook for hook in HOOKS[patch] if is_active or hook.function.startswith("patches.")]
    return {running(hook).count(load_override(hook).wrapper) for hook in own}


def snapshot():
    """By patch: its status, and how often each of its hooks runs."""
    status = vllm_ascend_patches.status()
    for patch in HOOKS:
        switch_on(patch)
    return {patch: (status.get(patch), times_run(patch)) for patch in HOOKS}


def apply(selection, times=1):
    os.environ["VLLM_ASCEND_PATCHES"] = selection
    for _ in range(times):
        vllm_ascend_patches.apply()


def read_files_once(folders):
    """Planning anew for each patch would take minutes."""
    sources = Sources(folders)
    catalog.Catalog, planner.Sources = lambda: CATALOG, lambda _: sources
    make_plan(CATALOG, find_current(), {})


def traced_by_torch_compile(patch):
    """For each target: whether dynamo steps into the fix when compiled code calls it."""
    from torch._dynamo.variables import UserFunctionVariable

    fixes = [fix for hook in HOOKS[patch] for fix in running(hook)]
    fixes += list(map(inspect.unwrap, fixes))  # under a decorator such as torch.inference_mode
    entered = []
    call = UserFunctionVariable.call_function

    def stop_at_a_fix(self, *args):
        if self.fn in fixes:
            entered.append(self.fn)
            raise LookupError("far enough")
        return call(self, *args)

    UserFunctionVariable.call_function = stop_at_a_fix
    reached = []
    for hook in HOOKS[patch]:
        torch.compiler.reset()
        target = live(hook)
        outermost = running(hook)[0]
        # dynamo cannot enter a context manager's wrapper. It stops there, and so skips nothing.
        stopped = f"skip.*{outermost.__name__}.*contextlib"
        with pytest.raises(Exception, match=f"(?s){stopped}|far enough") as raised:
            torch.compile(lambda: target(None), backend="eager", fullgraph=True)()  # noqa: B023
        is_entered = "far enough" in str(raised.value)
        reached.append(not is_entered or entered.pop() in (outermost, inspect.unwrap(outermost)))
    return reached


@pytest.fixture(scope="module")
def imported_after(fork):
    def scenario():
        apply("all")
        waiting = vllm_ascend_patches.status()
        heavy = {"vllm", "vllm_ascend"} & set(sys.modules)
        import_targets()
        return waiting, heavy, snapshot()

    return fork(scenario)


@pytest.fixture(scope="module")
def imported_before(fork):
    def applied(selection, times=1):
        apply(selection, times)
        return snapshot()

    def compiled(patch):
        apply(patch)
        switch_on(patch)
        return traced_by_torch_compile(patch)

    def expired(patch):
        """Its manifest names a symbol that shows the fix, and the stack has that symbol."""
        expiry = Expiry(None, "vllm_ascend.platform:NPUPlatform")
        CATALOG.patches[patch] = CATALOG.patches[patch]._replace(expires=expiry)
        return applied("all")

    def scenarios():
        import_targets()
        read_files_once(PLAN.installation.folders)
        torch.compile(lambda x: x + 1, backend="eager")(torch.ones(1))  # or each fork sets it up
        twice = fork(applied, "all", 2)
        return {
            patch: {
                "alone": fork(applied, patch),
                "twice": twice,
                "disabled": fork(applied, f"all,-{patch}"),
                "expired": fork(expired, patch),
                "compiled": fork(compiled, patch),
            }
            for patch in HOOKS
        }

    return fork(scenarios)


@pytest.fixture(scope="module")
def drifted(fork, tmp_path_factory):
    """A copy of both packages with one more statement in a symbol of each patch."""
    site = tmp_path_factory.mktemp("fork-of-vllm-ascend")
    folders = PLAN.installation.folders
    for name, folder in folders.items():
        shutil.copytree(folder, site / name)
    for decision in PLAN.having(State.ACTIVE):
        symbol = max(
            decision.finding.snapshot.symbols, key=lambda each: each.startswith("vllm_ascend.")
        )
        file = Sources({name: site / name for name in folders}).file(module_of(symbol))
        tree = node = ast.parse(file.read_bytes())
        *classes, name = symbol.partition(":")[2].split(".")
        for each in classes:
            node = next(child for child in node.body if getattr(child, "name", "") == each)
        found = [child for child in node.body if getattr(child, "name", "") == name]
        if found:
            found[0].body.append(ast.Pass())
        else:
            node.body += ast.parse(f"def {name}(self): pass").body
        file.write_text(ast.unparse(tree))

    def scenario():
        sys.path.insert(0, str(site))
        read_files_once({name: site / name for name in folders})
        warnings = []
        logging.getLogger("vllm.ascend_patches").addFilter(
            lambda r: warnings.append(r.getMessage())
        )
        refusals = {}
        for patch in HOOKS:
            with pytest.raises(vllm_ascend_patches.InstallError) as refusal:
                apply(patch)
            refusals[patch] = str(refusal.value)
        apply("all")
        import_targets()
        return snapshot(), "\n".join(warnings), refusals

    return fork(scenario)


def test_target_imported_after_us(imported_after, patch):
    waiting, heavy, state = imported_after
    assert (waiting[patch], heavy) == ("pending", set())
    assert state[patch] == ("applied", {1})


def test_target_imported_before_us(imported_before, patch):
    assert imported_before[patch]["alone"][patch] == ("applied", {1})


def test_applied_twice(imported_before, patch):
    assert imported_before[patch]["twice"][patch] == ("applied", {1})


def test_disabled(imported_before, patch):
    assert imported_before[patch]["disabled"][patch] == (None, {0})


def test_expired(imported_before, patch):
    state = imported_before[patch]["expired"]
    assert state.pop(patch) == (None, {0})
    assert all(other == ("applied", {1}) for other in state.values())


def test_traced_by_torch_compile(imported_before, patch):
    assert all(imported_before[patch]["compiled"])


def test_drifted(drifted, patch):
    state, warnings, refusals = drifted
    assert state[patch] == (None, {0})
    assert patch in warnings
    assert "differs in" in refusals[patch]
