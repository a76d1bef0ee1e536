"""Build pinned stacks from the published wheels, with this checkout installed in each."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from devtools import wheels
from devtools.lock import lock_file, write_lock
from devtools.workspace import CACHE, REPO, UV, exclusive, run, say
from vllm_ascend_patches.plan.fixes import PACKAGE
from vllm_ascend_patches.plan.matrix import Release, find_pins, in_range, read_matrix

# Measured with du. Stacks share one copy of each torch release and its CUDA libraries.
_GB_PER_TORCH = 5.5
_GB_PER_STACK = 1.2
# The hand-written tests of an engine reach into upstream's classes as they are in these releases.
ALL_TESTS = "<0.18"
STACKS = CACHE / "stacks"


def releases() -> dict[str, Release]:
    return read_matrix(Path(PACKAGE))


class Stack(NamedTuple):
    pins: Mapping[str, str]

    @property
    def release(self) -> str:
        return self.pins["vllm-ascend"].partition(".post")[0]

    @property
    def folder(self) -> Path:
        return STACKS / f"{self.pins['vllm-ascend']}-vllm-{self.pins['vllm']}"

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def program(self) -> Path:
        return self.folder / "bin/vllm-ascend-patches"

    def install(self, *what: str | Path) -> None:
        run(UV, "pip", "install", "-q", "--no-deps", "--python", self.folder, *what)

    def install_checkout(self) -> None:
        self.install("--editable", REPO)


def every_stack() -> list[Stack]:
    """One for each release, with its newest vLLM and post-release."""
    return [Stack(release.pins) for release in releases().values()]


def oldest_and_newest() -> list[Stack]:
    """Of the releases on which all tests run."""
    stacks = [each for each in every_stack() if in_range(each.release, ALL_TESTS)]
    return [stacks[0], stacks[-1]]


def find(version: str) -> Stack:
    pins = find_pins(version, releases().values())
    if pins is None:
        known = "; ".join(f"{name} or {', '.join(r.vllms)}" for name, r in releases().items())
        raise LookupError(f"{version} is no release of the matrix, which has: {known}")
    return Stack(pins)


def chosen(parser: argparse.ArgumentParser, typed: Sequence[str]) -> list[Stack]:
    """All, if none was typed."""
    try:
        return [find(version) for version in typed] or every_stack()
    except LookupError as error:
        parser.error(str(error))


def build(stacks: Sequence[Stack]) -> None:
    """Build what is missing. Downloads are kept, so an interrupted build goes on from there."""
    missing = [each for each in stacks if not _is_built(each)]
    if missing:
        have_torch = {each.pins["torch"] for each in every_stack() if _is_built(each)}
        new_torch = {each.pins["torch"] for each in missing} - have_torch
        _announce(missing, _GB_PER_TORCH * len(new_torch) + _GB_PER_STACK * len(missing))
    for each in missing:
        with exclusive(each.folder):
            if not _is_built(each):
                _build_one(each)


def _announce(stacks: Sequence[Stack], needed_gb: float) -> None:
    free_gb = shutil.disk_usage(CACHE).free / 1e9
    say(f"Building {', '.join(each.folder.name for each in stacks)} in {CACHE}.")
    say(f"That needs up to {needed_gb:.0f} GB of disk; {free_gb:.0f} GB are free.")
    if free_gb < needed_gb:
        sys.exit(
            "Free some space, as with scripts/prune, or point VLLM_ASCEND_PATCHES_CACHE at a "
            "larger disk."
        )


def _lock(stack: Stack) -> Path:
    file = lock_file(releases()[stack.release])
    if not file.exists():
        sys.exit(f"There is no {file}. Run scripts/stack --lock {stack.release}.")
    return file


def _is_built(stack: Stack) -> bool:
    stamp = stack.folder / "built-from.txt"
    return stamp.exists() and stamp.read_text() == _lock(stack).read_text()


def _build_one(stack: Stack) -> None:
    lock = _lock(stack)
    # No dependencies and no libraries, as the official images build vLLM for no device.
    pair = [wheels.pure_wheel(name, stack.pins[name]) for name in ("vllm", "vllm-ascend")]
    say(f"Installing stack {stack.folder.name}")
    run(UV, "venv", "-q", "--force", "--clear", "--python", sys.executable, stack.folder)
    stack.install("--requirements", lock, *pair)
    (stack.folder / "built-from.txt").write_text(lock.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stack", description=__doc__)
    parser.add_argument(
        "releases", nargs="+", metavar="RELEASE", help="a version of vLLM or of vllm-ascend"
    )
    parser.add_argument("--lock", action="store_true", help="resolve their lock files anew")
    args = parser.parse_args()
    stacks = chosen(parser, args.releases)
    for each in stacks if args.lock else ():
        write_lock(releases()[each.release])
    build(stacks)
    for each in stacks:
        each.install_checkout()
        print(each.folder)


if __name__ == "__main__":
    main()
