"""A small checkpoint in the shape of a real one, as a launch sees it. The lab writes its files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

VOCABULARY = 256


@dataclass(frozen=True)
class Shaped:
    settings: Mapping[str, Any]  # config.json
    kinds: Mapping[str, Any] = field(default_factory=dict)  # ModelSlim's, for each first expert
    bias_offset: float = 0  # added to the routing bias

    def config(self) -> dict[str, Any]:
        return dict(self.settings)

    def has_description(self) -> bool:
        return bool(self.kinds)

    def description(self) -> dict[str, Any]:
        return dict(self.kinds)

    def largest_bias(self) -> float:
        return self.bias_offset
