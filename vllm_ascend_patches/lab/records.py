"""The one record of a run, and the file of such records from which a later run resumes."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vllm_ascend_patches.errors import InputError

# The worst is last. Wrong drafts leave the answers right, and cost speed.
VERDICTS = ("right", "refused", "not-emulated", "wrong-drafts", "crash", "hang", "wrong-output")
FAILURES = VERDICTS[3:]


@dataclass(frozen=True)
class Run:
    verdict: str
    detail: str = ""
    # These four are known where the engine answered.
    error: float | None = None  # None also where it is not finite
    exchanges: Sequence[str] = ()  # the MoE communication methods that ran
    collectives: int = 0
    bits: str | None = None  # a digest of the answers
    seconds: float = 0
    stamp: str = ""  # see stamps.py
    served: Mapping[str, int] = field(default_factory=dict)  # a server's requests and counters
    drafts: Mapping[str, int] = field(default_factory=dict)  # see drafts.py

    @property
    def lacks_drafts(self) -> bool:
        """It shows little of speculation unless some drafts were accepted, and some rejected."""
        return bool(self.drafts) and not 0 < self.drafts["accepted"] < self.drafts["scheduled"]

    def to_json(self) -> dict[str, Any]:
        names = ("error", "exchanges", "collectives", "bits") if self.bits else ("detail",)
        known = {name: getattr(self, name) for name in ("verdict", *names)}
        known.update({name: vars(self)[name] for name in ("served", "drafts") if vars(self)[name]})
        return {**known, "seconds": round(self.seconds), "of": self.stamp}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Run:
        if data["verdict"] not in VERDICTS:
            raise ValueError(f"it has the unknown verdict {data['verdict']!r}")
        return cls(**{"stamp" if name == "of" else name: value for name, value in data.items()})


class Records:
    """Runs by the name of their case, and then of their side, such as "stock" or "patched"."""

    def __init__(self, file: Path | None, installed: Mapping[str, str]) -> None:
        self.file = file
        self.head: dict[str, Any] = {"schema": 1, "installed": dict(installed)}
        self.cases: dict[str, dict[str, Run]] = {}
        if file and file.exists() and file.stat().st_size:
            self._read(file)
            if self.head["installed"] != installed:
                raise InputError(
                    f"{file} holds a sweep of {self.head['installed']}, but this is "
                    f"{dict(installed)}. Name another file."
                )

    def of(self, case: str) -> dict[str, Run]:
        return self.cases.setdefault(case, {})

    def save(self) -> None:
        if self.file is None:
            return
        # One line per case, so that a diff shows what changed.
        lines = ",\n".join(
            f"{json.dumps(name)}: {json.dumps(runs, default=Run.to_json)}"
            for name, runs in sorted(self.cases.items())
            if runs
        )
        partial = self.file.with_name(f"{self.file.name}.partial")
        try:
            partial.write_text(f'{json.dumps(self.head)[:-1]}, "cases": {{\n{lines}\n}}}}\n')
            os.replace(partial, self.file)
        except OSError as error:
            raise InputError(f"Cannot write {self.file}: {error.strerror}.") from error

    def _read(self, file: Path) -> None:
        try:
            self.head = json.loads(file.read_bytes())
            if self.head["schema"] != 1 or not self.head["installed"]:
                raise ValueError("it has another format")
            for name, runs in self.head.pop("cases").items():
                self.cases[name] = {side: Run.from_json(run) for side, run in runs.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{file} holds no sweep's results ({error}). Name another.") from error
