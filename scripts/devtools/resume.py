"""A pytest plugin that leaves out the tests that have passed on this very checkout."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

VARIABLE = "VLLM_ASCEND_PATCHES_PASSED"  # a file with one test per line
_has_failed: set[str] = set()


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    file = Path(os.environ[VARIABLE])
    passed = set(file.read_text().splitlines()) if file.exists() else set()
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
    items[:] = [item for item in items if item.nodeid not in passed]


def pytest_runtest_logreport(report: Any) -> None:
    if not report.passed:
        _has_failed.add(report.nodeid)
    elif report.when == "teardown" and report.nodeid not in _has_failed:
        with Path(os.environ[VARIABLE]).open("a") as file:
            file.write(f"{report.nodeid}\n")
