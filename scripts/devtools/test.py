"""Run the linters and the tests, building whatever they need. Arguments after -- go to pytest."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from devtools import resume, stack
from devtools.checks import Check, run_checks
from devtools.package import checkout_digest
from devtools.stack import Stack
from devtools.workspace import CACHE, REPO, TOOLS, clean_environment, say
from vllm_ascend_patches.emulator.launch import environment

_NAMED_PARTS = ("lint", "unit", "demo")
_PYTEST = ["-P", "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def _lint(releases: Sequence[str]) -> Iterator[Check]:
    """Generated files are held against the wheels of `releases`, and for the others by digests."""
    newest = stack.oldest_and_newest()[-1]
    mypy = [TOOLS / "mypy", f"--python-executable={newest.python}", f"--cache-dir={CACHE}/mypy"]
    with_stubs = {**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")}
    yield Check(
        "mypy", [*map(str, mypy), "-p", "vllm_ascend_patches", "-p", "devtools"], with_stubs
    )
    yield Check("ruff check", [TOOLS / "ruff", "check"])
    yield Check("ruff format", [TOOLS / "ruff", "format", "--check"])
    yield Check("import layers", [TOOLS / "lint-imports", "--no-cache", "--no-logo"])
    for script in ("fingerprint", "schemas", "offers"):
        yield Check(f"{script} data", [REPO / "scripts" / script, "--check", *releases])
    for script in ("records", "pages"):
        yield Check(f"{script} data", [REPO / "scripts" / script, "--check"])


def _tests(stacks: Sequence[Stack], unit: bool, pytest_args: Sequence[str]) -> Iterator[Check]:
    """The longest first. Each folder has a process of its own: its tests fork from there."""
    emulated = environment("a2", clean_environment())
    for folder in ("engine", "lifecycle", "emulator"):
        for each in reversed(stacks):
            command = [str(each.python), *_PYTEST, *pytest_args, f"tests/stack/{folder}"]
            yield Check(f"{folder} on {each.folder.name}", command, emulated)
        if unit and folder == "engine":
            command = [str(TOOLS / "python"), *_PYTEST, *pytest_args, "tests/unit"]
            yield Check("tests without torch", command, os.environ)


def _resuming(check: Check, progress: Path) -> Check:
    progress.mkdir(parents=True, exist_ok=True)
    variables = {**(check.environment or {}), resume.VARIABLE: str(progress / check.title)}
    return Check(check.title, [*check.command, "-p", resume.__name__], variables)


def main() -> int:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"only these: {', '.join(_NAMED_PARTS)}, or releases",
    )
    parser.add_argument(
        "--slow", action="store_true", help="every test on every stack, and the demo. It resumes"
    )
    args = parser.parse_args(sys.argv[1:split])
    in_scope = stack.every_stack() if args.slow else stack.oldest_and_newest()
    if args.parts:
        named = [part for part in args.parts if part in _NAMED_PARTS]
        typed = [part for part in args.parts if part not in named]
        stacks = stack.chosen(parser, typed) if typed else []
    else:
        named, stacks = list(_NAMED_PARTS if args.slow else ("lint", "unit")), in_scope

    started = time.monotonic()
    stack.build([*stacks, *stack.oldest_and_newest()[-1:] * ("lint" in named)])
    for each in stacks:
        each.install_checkout()
    marks = [] if args.slow else ["-m", "not slow"]
    checks = list(_tests(stacks, "unit" in named, [*marks, *sys.argv[split + 1 :]]))
    progress = CACHE / "passed" / checkout_digest()
    is_resumed = args.slow and progress.exists()
    if args.slow:
        checks = [_resuming(check, progress) for check in checks]
    if "lint" in named:
        checks += _lint([each.release for each in in_scope])
    results = run_checks(checks)
    if "demo" in named:  # last and alone, as it installs into a stack
        results += run_checks([Check("demo", [REPO / "scripts/demo"])])

    say(f"Took {(time.monotonic() - started) / 60:.1f} minutes.")
    for result in results:
        if result.failed:
            say(f"FAILED: {result.title}")
    passed, failed = sum(each.passed for each in results), sum(each.failed for each in results)
    print(f"{passed} passed, {failed} failed" + (", beside those that passed before" * is_resumed))
    if args.slow and not failed and not args.parts:
        shutil.rmtree(progress.parent)  # the run is whole, so the next one starts afresh
    return int(bool(failed) or not (passed or is_resumed))


if __name__ == "__main__":
    sys.exit(main())
