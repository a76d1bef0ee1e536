"""Runs linters and pytest sessions, two at a time, and counts what passed."""

from __future__ import annotations

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from devtools.workspace import REPO, say

_LANES = 2  # much of an engine's start uses one core
_NO_TESTS_SELECTED = 5


class Check(NamedTuple):
    title: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] | None = None


class Result(NamedTuple):
    title: str
    passed: int
    failed: int


def run_checks(checks: Sequence[Check]) -> list[Result]:
    with ThreadPoolExecutor(_LANES) as pool:
        try:
            return list(pool.map(_run, checks))
        finally:
            pool.shutdown(cancel_futures=True)


def _run(check: Check) -> Result:
    say(f"Started: {check.title}")
    started, is_pytest = time.monotonic(), "pytest" in check.command
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        report = Path(scratch, "report.xml")
        command = [*check.command, *[f"--junitxml={report}"] * is_pytest]
        status = subprocess.call(command, cwd=REPO, env=check.environment, stdout=log, stderr=log)
        log.seek(0)
        say(f"\n== {check.title} ({time.monotonic() - started:.0f} s)\n{log.read()}")
        if not report.exists():
            return Result(check.title, int(status == 0), int(status != 0))
        passed = [
            {part.tag for part in test}.isdisjoint({"failure", "error", "skipped"})
            for test in ElementTree.parse(report).iter("testcase")
        ]
    broken = status not in (0, _NO_TESTS_SELECTED)
    return Result(check.title, sum(passed), max(passed.count(False), int(broken)))
