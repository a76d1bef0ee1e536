"""Build pinned stacks from the published wheels, with this checkout installed in each."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from devtools import wheels
from devtools.lock import lock_file, write_lock
from devtools.workspace import CACHE, REPO, UV, exclusive, run, say
from vllm_ascend_patches.plan.catalog import load_catalog

# Measured with du. Stacks share one copy of each torch release and its CUDA libraries.
_GB_PER_TORCH = 5.5
_GB_PER_STACK = 1.2


def pins_by_release() -> dict[str, Mapping[str, str]]:
    return {name: release.pins for name, release in load_catalog(REPO).releases.items()}


def default_releases() -> list[str]:
    """One stack for each vllm-ascend: the last vLLM that goes with it."""
    return list({pins["vllm-ascend"]: name for name, pins in pins_by_release().items()}.values())


def chosen(parser: argparse.ArgumentParser, typed: Sequence[str]) -> list[str]:
    pins = pins_by_release()
    if unknown := set(typed) - set(pins):
        parser.error(f"{min(unknown)} is not one of {', '.join(pins)}")
    return list(typed) or default_releases()


def location(release: str) -> Path:
    return CACHE / "stacks" / release


def build(releases: Sequence[str]) -> None:
    """Build what is missing. Downloads are kept, so an interrupted build goes on from there."""
    pins = pins_by_release()
    missing = [release for release in releases if not _is_built(pins[release])]
    if missing:
        have_torch = {each["torch"] for each in pins.values() if _is_built(each)}
        new_torch = {pins[release]["torch"] for release in missing} - have_torch
        _announce(missing, _GB_PER_TORCH * len(new_torch) + _GB_PER_STACK * len(missing))
    for release in missing:
        with exclusive(location(release)):
            if not _is_built(pins[release]):
                _build_one(pins[release])


def install(release: str, *what: str | Path) -> None:
    run(UV, "pip", "install", "-q", "--no-deps", "--python", location(release), *what)


def install_checkout(release: str) -> None:
    install(release, "--editable", REPO)


def _announce(releases: Sequence[str], needed_gb: float) -> None:
    free_gb = shutil.disk_usage(CACHE).free / 1e9
    say(f"Building {', '.join(releases)} in {CACHE}.")
    say(f"That needs up to {needed_gb:.0f} GB of disk; {free_gb:.0f} GB are free.")
    if free_gb < needed_gb:
        sys.exit("Free some space, or point VLLM_ASCEND_PATCHES_CACHE at a larger disk.")


def _recipe(pins: Mapping[str, str]) -> str:
    return f"vllm-ascend=={pins['vllm-ascend']}\n{lock_file(pins['vllm']).read_text()}"


def _is_built(pins: Mapping[str, str]) -> bool:
    stamp = location(pins["vllm"]) / "built-from.txt"
    return stamp.exists() and stamp.read_text() == _recipe(pins)


def _build_one(pins: Mapping[str, str]) -> None:
    release = pins["vllm"]
    # No dependencies and no libraries, as the official images build vLLM for no device.
    pair = [wheels.pure_wheel(name, pins[name]) for name in ("vllm", "vllm-ascend")]
    say(f"Installing stack {release}")
    run(UV, "venv", "-q", "--force", "--clear", "--python", sys.executable, location(release))
    install(release, "--requirements", lock_file(release), *pair)
    (location(release) / "built-from.txt").write_text(_recipe(pins))


def main() -> None:
    pins = pins_by_release()
    parser = argparse.ArgumentParser(prog="scripts/stack", description=__doc__)
    parser.add_argument("releases", nargs="+", choices=list(pins), help="vLLM releases")
    parser.add_argument("--lock", action="store_true", help="resolve their lock files anew")
    args = parser.parse_args()
    if args.lock:
        for release in args.releases:
            write_lock(pins[release])
    build(args.releases)
    for release in args.releases:
        install_checkout(release)
        print(location(release))


if __name__ == "__main__":
    main()
