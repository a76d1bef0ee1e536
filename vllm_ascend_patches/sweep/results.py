"""What a sweep has found so far, in a file that a later sweep resumes from."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from vllm_ascend_patches.errors import InputError

VERDICTS = ("right", "refused", "not-emulated", "crash", "hang", "wrong-output")  # worst last
FAILURES = VERDICTS[3:]
Run = dict[str, Any]


class Results:
    def __init__(self, file: Path | None, installed: Mapping[str, str]) -> None:
        self.file = file
        self.data: dict[str, Any] = {"schema": 1, "installed": dict(installed), "cases": {}}
        if file and file.exists() and file.stat().st_size:
            self.data = read(file)
            if self.data["installed"] != installed:
                raise InputError(
                    f"{file} holds a sweep of {self.data['installed']}, but this is "
                    f"{dict(installed)}. Name another file."
                )
        self.save()  # a path that cannot be written should fail now, not after the first case

    def of(self, case: str) -> dict[str, Run]:
        """By the name of the side."""
        runs: dict[str, Run] = self.data["cases"].setdefault(case, {})
        return runs

    def add(self, case: str, side: str, run: Run) -> None:
        self.of(case)[side] = run
        self.save()

    def save(self) -> None:
        if self.file is None:
            return
        # One line a case, so that a diff shows what changed.
        cases = sorted(item for item in self.data["cases"].items() if item[1])
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(runs)}" for name, runs in cases)
        head = json.dumps({key: value for key, value in self.data.items() if key != "cases"})
        partial = self.file.with_name(f"{self.file.name}.partial")
        try:
            partial.write_text(f'{head[:-1]}, "cases": {{\n{lines}\n}}}}\n')
            os.replace(partial, self.file)
        except OSError as error:
            raise InputError(f"Cannot write {self.file}: {error.strerror}.") from error


def read(file: Path) -> dict[str, Any]:
    try:
        data: dict[str, Any] = json.loads(file.read_bytes())
        runs = [run for sides in data["cases"].values() for run in sides.values()]
        if (
            data["schema"] != 1
            or not data["installed"]
            or {r["verdict"] for r in runs} - {*VERDICTS}
        ):
            raise ValueError("it has another format")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} holds no sweep's results ({error}). Name another.") from error
    return data


def problems(runs: Mapping[str, Run], *, triggered: bool) -> Iterator[str]:
    """How one case breaks the promise."""
    stock, patched = runs["stock"], runs["patched"]
    if patched["verdict"] in FAILURES:
        yield f"{patched['verdict']} when patched"
    elif stock["verdict"] == "right" and patched["verdict"] != "right":
        yield f"right on stock, but {patched['verdict']} when patched"
    elif stock["verdict"] == "right" and not triggered:
        if stock["bits"] != patched["bits"]:
            yield "meets no trigger, but its answers changed"
        if stock["collectives"] < patched["collectives"]:
            yield "meets no trigger, but has more collectives"
