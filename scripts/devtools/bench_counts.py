"""Prints the counts of a decode step: stock, ours, and the stack that has upstream's own fix."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from devtools import stack
from devtools.bench_scenarios import scenarios
from devtools.workspace import clean_environment
from vllm_ascend_patches.emulator.launch import environment

_COLUMNS = ("verdict", "collectives", "bytes", "operators", "host_reads", "peak_kb")


class _Row(NamedTuple):
    patch: str
    ranks: int
    side: str
    release: str

    @property
    def job(self) -> str:
        return f"{self.patch}:{self.ranks}:{'default' if self.side == 'ours' else 'none'}"


def print_counts(releases: Collection[str]) -> None:
    _print(_rows(releases, [2], ("stock", "ours", "upstream"), only_scaling=False), lanes=2)


def print_scaling(releases: Collection[str]) -> None:
    # Two launches of 16 ranks at once take ten times as long as one.
    _print(_rows(releases, [2, 4, 8, 16], ("ours", "upstream"), only_scaling=True), lanes=1)


def _rows(
    releases: Collection[str], sizes: Sequence[int], sides: Sequence[str], *, only_scaling: bool
) -> list[_Row]:
    return [
        _Row(patch, ranks, side, release)
        for patch, scenario in scenarios().items()
        if scenario.release in releases and scenario.scales >= only_scaling
        for ranks in sizes
        for side in sides
        if (release := scenario.upstream if side == "upstream" else scenario.release)
    ]


def _print(rows: Sequence[_Row], lanes: int) -> None:
    def measure(release: str) -> tuple[str, Any]:
        stack.install_checkout(release)
        script = Path(__file__).with_name("bench_scenarios.py")
        jobs = [row.job for row in rows if row.release == release]
        output = subprocess.check_output(
            [stack.location(release) / "bin/python", "-P", script, *jobs],
            env=environment("a2", clean_environment()),
        )
        return release, json.loads(output.splitlines()[-1])

    with ThreadPoolExecutor(lanes) as pool:
        found = dict(pool.map(measure, sorted({row.release for row in rows})))
    print(f"\n{'':28}{'ranks':>6}{'':20}" + "".join(f"{name:>13}" for name in _COLUMNS))
    for row in rows:
        cells = "".join(f"{found[row.release][row.job].get(name, '-'):>13}" for name in _COLUMNS)
        print(f"{row.patch:28}{row.ranks:6}  {row.side:9}{row.release:9}{cells}", flush=True)
