"""Loading a fix from its file."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from vllm_ascend_patches.plan.shortcut import Fix
from vllm_ascend_patches.runtime import overrides

IMPORTING, MAY_END = threading.Event(), threading.Event()
SLOW_THE_FIRST_TIME = f"""
from {__name__} import IMPORTING, MAY_END
from vllm_ascend_patches.runtime.overrides import replaces

if not IMPORTING.is_set():
    IMPORTING.set()
    MAY_END.wait(30)
fixed = replaces("vllm:broken")(print)
"""


def test_two_threads_that_load_one_fix_get_the_same_whole_one(tmp_path, monkeypatch):
    (tmp_path / "patches/slow").mkdir(parents=True)
    (tmp_path / "patches/slow/fix.py").write_text(SLOW_THE_FIRST_TIME)
    monkeypatch.setattr(overrides, "PACKAGE", str(tmp_path))
    fix = Fix("slow", "slow.fix", {"vllm:broken": "replaces"})
    with ThreadPoolExecutor(1) as other_thread:
        first = other_thread.submit(overrides.load_overrides, fix)
        assert IMPORTING.wait(30)
        try:
            second = overrides.load_overrides(fix)
        finally:
            MAY_END.set()
        assert first.result(30) == second
    del sys.modules["vllm_ascend_patches.patches.slow.fix"]
