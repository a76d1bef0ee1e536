"""Run the linters and the tests, building whatever they need. Arguments after -- go to pytest."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from devtools import stack, wheels
from devtools.workspace import CACHE, REPO, TOOLS, clean_environment, say
from vllm_ascend_patches.emulator.launch import environment

_TYPED_AGAINST = "0.10.2"  # the stack whose torch mypy reads
_SAME_AS_ANOTHER = "0.10.1"  # 0.10.1.1 has the same MoE code, so only --slow builds this one
_NO_TESTS_SELECTED = 5


class Checks:
    def __init__(self, pytest_args: Sequence[str]) -> None:
        self.pytest_args = pytest_args
        self.tally: Counter[str] = Counter()
        self.failed: list[str] = []

    def command(
        self, title: str, *command: str | Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.tally["failed" if self._run(title, command, env) else "passed"] += 1

    def pytest(
        self, title: str, python: Path, folder: str, env: Mapping[str, str] | None = None
    ) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            command = [str(python), "-P", "-m", "pytest", "-q", folder, f"--junitxml={report}"]
            status = self._run(title, [*command, *self.pytest_args], env, _NO_TESTS_SELECTED)
            tests = ElementTree.parse(report).iter("testcase") if report.exists() else ()
            passed = [
                {part.tag for part in test}.isdisjoint({"failure", "error", "skipped"})
                for test in tests
            ]
        self.tally["passed"] += sum(passed)
        self.tally["failed"] += max(passed.count(False), int(status))

    def _run(
        self,
        title: str,
        command: Sequence[str | Path],
        env: Mapping[str, str] | None,
        also_fine: int = 0,
    ) -> bool:
        say(f"\n== {title}")
        status = subprocess.run(command, cwd=REPO, env=env, check=False).returncode
        if status not in (0, also_fine):
            self.failed.append(title)
        return status not in (0, also_fine)


def _lint(checks: Checks) -> None:
    checks.command("ruff check", TOOLS / "ruff", "check")
    checks.command("ruff format", TOOLS / "ruff", "format", "--check")
    checks.command("import layers", TOOLS / "lint-imports")
    checks.command(
        "mypy",
        *(TOOLS / "mypy", "--python-executable", stack.location(_TYPED_AGAINST) / "bin/python"),
        *("--cache-dir", CACHE / "mypy", "-p", "vllm_ascend_patches", "-p", "devtools"),
        env={**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")},  # for the stub packages
    )
    for generator in ("fingerprint", "schemas"):
        checks.command(f"{generator} data", REPO / "scripts" / generator, "--check")


def _unit(checks: Checks) -> None:
    for pins in stack.pins_by_release().values():
        wheels.pair_sources(pins)
    checks.pytest("tests without torch", TOOLS / "python", "tests/unit")


def _on_stack(checks: Checks, release: str) -> None:
    stack.install_checkout(release)
    python = stack.location(release) / "bin/python"
    emulated = environment("a2", clean_environment())
    # Apart, as engines are forked from pytest's process and must not inherit the others' imports.
    for folder in ("emulator", "lifecycle", "engine"):
        checks.pytest(f"{folder} tests on {release}", python, f"tests/stack/{folder}", emulated)


def main() -> int:
    releases = list(stack.pins_by_release())
    parts = ["lint", "unit", *releases, "demo"]
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"only these: {', '.join(parts)}")
    parser.add_argument("--slow", action="store_true", help="run the slow tests instead")
    args = parser.parse_args(sys.argv[1:split])
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}; the parts are {', '.join(parts)}")
    default = ["unit", *releases] if args.slow else [p for p in parts if p != _SAME_AS_ANOTHER]
    chosen = args.parts or default

    started = time.monotonic()
    stack.build([r for r in releases if r in chosen or (r == _TYPED_AGAINST and "lint" in chosen)])
    checks = Checks(["-m", "slow" if args.slow else "not slow", *sys.argv[split + 1 :]])
    for part in chosen:
        if part == "lint":
            _lint(checks)
        elif part == "unit":
            _unit(checks)
        elif part == "demo":
            checks.command("demo", REPO / "scripts/demo")
        else:
            _on_stack(checks, part)
    say(f"\nTook {(time.monotonic() - started) / 60:.1f} minutes.")
    for title in checks.failed:
        say(f"FAILED: {title}")
    print(f"{checks.tally['passed']} passed, {checks.tally['failed']} failed")
    return int(bool(checks.tally["failed"]) or not checks.tally["passed"])


if __name__ == "__main__":
    sys.exit(main())
