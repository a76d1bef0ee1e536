"""Hooks, their order and their state. tests/stack/lifecycle has the same on vLLM's own modules."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from vllm_ascend_patches.plan.fixes import Hook
from vllm_ascend_patches.runtime import loading
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.hooks import Override, Switch
from vllm_ascend_patches.runtime.state import Scoped, State

IMPORTING, MAY_END = threading.Event(), threading.Event()
SLOW_THE_FIRST_TIME = f"""
from {__name__} import IMPORTING, MAY_END
from vllm_ascend_patches.runtime.hooks import replaces

if not IMPORTING.is_set():
    IMPORTING.set()
    MAY_END.wait(30)
fixed = replaces("vllm:broken")(lambda: None)
"""


def test_two_threads_that_load_one_fix_get_the_same_whole_one(tmp_path, monkeypatch):
    (tmp_path / "patches/slow").mkdir(parents=True)
    (tmp_path / "patches/slow/fix.py").write_text(SLOW_THE_FIRST_TIME)
    monkeypatch.setattr(loading, "PACKAGE", str(tmp_path))
    hook = Hook("patches.slow.fix:fixed", "vllm:broken", "vllm:broken", "replaces", 0)
    with ThreadPoolExecutor(1) as other_thread:
        first = other_thread.submit(loading.load_override, hook)
        assert IMPORTING.wait(30)
        try:
            second = loading.load_override(hook)
        finally:
            MAY_END.set()
        assert first.result(30) is second
    hook.target = "vllm:another"
    with pytest.raises(LookupError, match="run scripts/fingerprint"):
        loading.load_override(hook)
    del sys.modules["vllm_ascend_patches.patches.slow.fix"]


@pytest.mark.parametrize("turns", list(permutations("abc")), ids="".join)
def test_hooks_run_in_the_declared_order_whenever_they_are_installed_or_switched_on(turns):
    class Text:
        def read(self):
            return ""

    edits, switches = Edits(), {name: Switch() for name in turns}
    for name in turns:
        override = Override(lambda original, text, name=name: original(text) + name, switches[name])
        for patch in ("one", "another that shares it"):
            edits.install(patch, Text, "text:read", override, order=ord(name))
    assert Text().read() == ""
    for name in reversed(turns):
        switches[name].turn_on()
        edits.refresh()
    assert Text().read() == "abc"
    edits.pass_through(True)
    assert Text().read() == ""


def test_an_edit_of_an_inherited_method_is_undone():
    class Child(dict):
        pass

    edits = Edits()
    edits.install("a-patch", Child, "child:copy", Override(lambda original, child: "ours"), 0)
    assert (Child().copy(), {}.copy()) == ("ours", {})
    edits.undo()
    assert "copy" not in vars(Child)


def test_two_fixes_states_of_one_name_do_not_meet():
    owner, ours, theirs = Switch(), State("a.fix", "count"), State("b.fix", "count")
    ours.set(owner, 1)
    assert (ours.get(owner), theirs.get(owner), ours.get(Switch())) == (1, None, None)


def test_a_scoped_value_ends_with_its_call_even_if_that_fails():
    scoped = Scoped()
    with scoped.holding("outer"):
        with pytest.raises(KeyError), scoped.holding("inner"):
            raise KeyError
        assert scoped.value == "outer"
    assert scoped.value is None
