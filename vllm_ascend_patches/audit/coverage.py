"""Holds a launch against the runs that were recorded as right on its release."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from vllm_ascend_patches.launch import aspects
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch

FILE = "checked.json"  # by family, the aspects of each right run; scripts/pages writes it


def aspects_of(launch: Launch) -> dict[str, list[str]]:
    """By group. One that cannot be read is cut short, and the audit says what it needs."""
    found: dict[str, list[str]] = {}
    for group, read in aspects.GROUPS.items():
        found[group] = []
        with contextlib.suppress(Unknown):
            found[group].extend(read(launch))
    return found


def unchecked(launch: Launch, release_folder: Path) -> list[str]:
    file = release_folder / FILE
    runs: Mapping[str, Sequence[Sequence[str]]] = (
        json.loads(file.read_bytes()) if file.exists() else {}
    )
    try:
        of_family = runs.get(aspects.family(launch))
    except Unknown:
        of_family = None
    every_run = [set(run) for family in runs.values() for run in family]
    # Of a model that never ran, it says enough to name the model, and what no model has had.
    shown = set().union(*of_family or every_run) - set(aspects.BEYOND_ANY_RUN)
    groups = aspects_of(launch)
    alone = [aspect for group in groups.values() for aspect in group if aspect not in shown]
    others = [a for name, group in groups.items() if name != "model" for a in group if a in shown]
    return [*map(aspects.with_reason, alone), *_never_together(others, every_run)]


def _never_together(names: Sequence[str], runs: Sequence[set[str]]) -> Iterator[str]:
    for first, second in itertools.combinations(names, 2):
        if not any(first in run and second in run for run in runs):
            yield f"{first} with {second}"
