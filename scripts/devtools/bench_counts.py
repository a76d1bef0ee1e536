"""Prints the counts of a decode step: unpatched, ours, and a stack with upstream's own fix."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from devtools import stack
from devtools.bench_scenarios import Scenario, find_scenario, in_modes, scenarios
from devtools.workspace import REPO, clean_environment
from vllm_ascend_patches.emulator.launch import environment

Counts = Mapping[str, int]

_COLUMNS = {
    "Collectives": "collective",
    "Collectives in the model": "collective in the model",
    "Host reads": "host-read",
    "Host reads in the model": "host-read in the model",
    "Operators": "operator",
    "Device operators": "device operator",
    "Bytes sent": "bytes",
    "Peak kB": "peak kB",
}
_OF_A_MODE = {
    "Graph replays": "replay",
    "Collectives": "collective",
    "Host reads": "host-read",
    "Device operators": "device operator",
    "Drafts checked": "checked",
    "Drafts right": "right",
}


def print_counts(releases: Collection[str]) -> None:
    chosen = {patch: each for patch, each in scenarios().items() if each.release in releases}
    _print(chosen, [2], ("unpatched", "ours", "upstream"), _COLUMNS, lanes=2)


def print_modes(releases: Collection[str]) -> None:
    chosen = {row: each for row, each in in_modes().items() if each.release in releases}
    _print(chosen, [2], ("unpatched", "ours", "upstream"), _OF_A_MODE, lanes=2)


def print_scaling(releases: Collection[str]) -> None:
    chosen = {
        p: each for p, each in scenarios().items() if each.scales and each.release in releases
    }
    # Two launches of 16 ranks at once take ten times as long as one.
    _print(chosen, [2, 4, 8, 16], ("ours", "upstream"), _COLUMNS, lanes=1)


def _print(
    chosen: Mapping[str, Scenario],
    sizes: Sequence[int],
    sides: Sequence[str],
    columns: Mapping[str, str],
    lanes: int,
) -> None:
    jobs: dict[str, list[str]] = defaultdict(list)
    for patch, scenario in chosen.items():
        for side in sides:
            if release := scenario.upstream if side == "upstream" else scenario.release:
                jobs[release] += [f"{patch}:{ranks}:{side}" for ranks in sizes]
    with ThreadPoolExecutor(lanes) as pool:
        found = {job: n for each in pool.map(_measure, jobs, jobs.values()) for job, n in each}
    print(f"\n| Patch | Run | vLLM | Ranks | {' | '.join(columns)} |")
    print("|---" * (4 + len(columns)) + "|")
    for (patch, scenario), ranks, side in product(chosen.items(), sizes, sides):
        if release := scenario.upstream if side == "upstream" else scenario.release:
            counts = found[f"{patch}:{ranks}:{side}"]
            cells = [str(counts.get(kind, 0)) if counts else "fails" for kind in columns.values()]
            taken = find_scenario(patch, ranks).experiment.launch.devices
            print(f"| `{patch}` | {side} | {release} | {taken} | {' | '.join(cells)} |", flush=True)


def _measure(release: str, jobs: Sequence[str]) -> list[tuple[str, Counts | None]]:
    stack.find(release).install_checkout()
    script = Path(__file__).with_name("bench_meter.py")
    output = subprocess.check_output(
        [stack.find(release).python, "-P", script, *jobs],
        env=environment("a2", {**clean_environment(), "PYTHONPATH": str(REPO / "scripts")}),
    )
    return list(json.loads(output.splitlines()[-1]).items())
