"""Measure what the package adds to a start and a step, and count its fixes beside upstream's."""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from pathlib import Path

from devtools import bench_counts, stack
from devtools.workspace import clean_environment, run

_PARTS = ("startup", "step", "counts", "scaling")


def _seconds(program: Path, *words: str, status: int = 0) -> float:
    def once() -> float:
        started = time.perf_counter()
        result = subprocess.run(
            [program, *words], env=clean_environment(), capture_output=True, check=False
        )
        if result.returncode != status or result.stderr:
            sys.exit(f"{words[0]} ended with status {result.returncode}: {result.stderr.decode()}")
        return time.perf_counter() - started

    return min(once() for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--only", action="append", choices=_PARTS, help="repeatable")
    args = parser.parse_args()
    releases, parts = stack.chosen(parser, args.releases), args.only or _PARTS
    stack.build(stack.chosen(parser, ()) if {"counts", "scaling"} & set(parts) else releases)
    for release in releases:
        stack.install_checkout(release)
        programs = stack.location(release) / "bin"
        ours = programs / "vllm-ascend-patches"
        if "startup" in parts:
            launch = ("vllm", "serve", "absent-model", "-tp=8")  # so the verdict is "unknown"
            audit = _seconds(ours, "audit", "--soc=a3", *launch, status=1)
            print(
                f"\n== vLLM {release}: list {_seconds(ours, 'list'):.2f} s, audit {audit:.2f} s",
                flush=True,
            )
        for part in filter(parts.__contains__, _PARTS[:2]):
            script = Path(__file__).with_name(f"bench_{part}.py")
            run(ours, "emulate", "--", programs / "python", "-P", script)
    if "counts" in parts:
        bench_counts.print_counts(releases)
    if "scaling" in parts:
        bench_counts.print_scaling(releases)


if __name__ == "__main__":
    main()
