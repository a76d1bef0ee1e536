"""Run the linters and the tests, building whatever they need. Arguments after -- go to pytest."""

from __future__ import annotations

import argparse
import os
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence

from devtools import stack, wheels
from devtools.checks import Check, run_checks
from devtools.workspace import CACHE, REPO, TOOLS, clean_environment, say
from vllm_ascend_patches.emulator.launch import environment

_TYPED_AGAINST = "0.10.2"  # the stack whose torch mypy reads


def _lint() -> Iterator[Check]:
    yield Check("ruff check", [TOOLS / "ruff", "check"])
    yield Check("ruff format", [TOOLS / "ruff", "format", "--check"])
    yield Check("import layers", [TOOLS / "lint-imports", "--no-cache", "--no-logo"])
    mypy = [TOOLS / "mypy", "--python-executable", stack.location(_TYPED_AGAINST) / "bin/python"]
    yield Check(
        "mypy",
        [
            *map(str, mypy),
            f"--cache-dir={CACHE}/mypy",
            "-p",
            "vllm_ascend_patches",
            "-p",
            "devtools",
        ],
        {**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")},  # for the stub packages
    )
    for generator in ("fingerprint", "schemas", "pages"):
        yield Check(f"{generator} data", [REPO / "scripts" / generator, "--check"])


def _checks(parts: Sequence[str], pytest_args: Sequence[str]) -> Iterator[Check]:
    """The longest first. Each folder has a process of its own: its tests fork from there."""
    pytest = ["-P", "-m", "pytest", "-q", "-p", "no:cacheprovider", *pytest_args]
    emulated = environment("a2", clean_environment())
    for folder in ("engine", "lifecycle", "emulator"):
        for release in reversed(stack.pins_by_release()):
            if release in parts:
                command = [str(stack.location(release) / "bin/python"), *pytest]
                yield Check(f"{folder} on {release}", [*command, f"tests/stack/{folder}"], emulated)
    if "unit" in parts:
        yield Check("tests without torch", [TOOLS / "python", *pytest, "tests/unit"])
    if "lint" in parts:
        yield from _lint()


def main() -> int:
    pins = stack.pins_by_release()
    known = ["lint", "unit", *pins, "demo"]
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"only these: {', '.join(known)}")
    parser.add_argument("--slow", action="store_true", help="run the slow tests instead")
    args = parser.parse_args(sys.argv[1:split])
    if unknown := set(args.parts) - set(known):
        parser.error(f"there is no part {min(unknown)!r}; the parts are {', '.join(known)}")
    parts = args.parts or ["unit", *stack.chosen(parser, ()), *["lint", "demo"] * (not args.slow)]

    started = time.monotonic()
    stack.build([r for r in pins if r in parts or (r == _TYPED_AGAINST and "lint" in parts)])
    for release in pins:
        wheels.pair_sources(pins[release])
        if release in parts:
            stack.install_checkout(release)
    marks = ["-m", "slow" if args.slow else "not slow"]
    results = run_checks(list(_checks(parts, [*marks, *sys.argv[split + 1 :]])))
    if "demo" in parts:  # last and alone, as it installs into a stack
        results += run_checks([Check("demo", [REPO / "scripts/demo"])])

    say(f"Took {(time.monotonic() - started) / 60:.1f} minutes.")
    for result in results:
        if result.failed:
            say(f"FAILED: {result.title}")
    passed, failed = sum(each.passed for each in results), sum(each.failed for each in results)
    print(f"{passed} passed, {failed} failed")
    return int(bool(failed) or not passed)


if __name__ == "__main__":
    sys.exit(main())
