"""What a rehearsal does otherwise than the real launch."""

from __future__ import annotations

from dataclasses import dataclass, field


class CannotRehearse(Exception):
    """The arguments name the features that stand in the way."""


@dataclass
class Differences:
    changed: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # what the verdict says nothing of
