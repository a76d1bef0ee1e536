"""Measure what the package adds to a start and a step, and count its fixes beside upstream's."""

from __future__ import annotations

import argparse
from pathlib import Path

from devtools import bench_commands, bench_counts, stack
from devtools.workspace import run

_PARTS = ("commands", "startup", "step", "counts", "modes", "scaling")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--only", action="append", choices=_PARTS, help="repeatable")
    args = parser.parse_args()
    stacks, parts = stack.chosen(parser, args.releases), args.only or _PARTS
    stack.build(stack.chosen(parser, ()) if {"counts", "modes", "scaling"} & set(parts) else stacks)
    for each in stacks:
        each.install_checkout()
        if set(parts) & set(_PARTS[:3]):
            print(f"\n== {each.folder.name}", flush=True)
        if "commands" in parts:
            bench_commands.print_times(each.program)
        for part in filter(parts.__contains__, ("startup", "step")):
            script = Path(__file__).with_name(f"bench_{part}.py")
            run(each.program, "emulate", "--", each.python, "-P", script)
    releases = [each.pins["vllm"] for each in stacks]
    if "counts" in parts:
        bench_counts.print_counts(releases)
    if "modes" in parts:
        bench_counts.print_modes(releases)
    if "scaling" in parts:
        bench_counts.print_scaling(releases)


if __name__ == "__main__":
    main()
