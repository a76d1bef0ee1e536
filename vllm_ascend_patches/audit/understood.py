"""What was made of a command, for the operator to check."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from vllm_ascend_patches.launch import aspects
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch


@dataclass(frozen=True)
class Understood:
    model: str
    format: str
    layout: str
    mode: str
    features: str


def understand(launch: Launch) -> Understood:
    def told(describe: Callable[[], str]) -> str:
        try:
            return describe() or "none"
        except Unknown:
            return "not known"

    return Understood(
        told(lambda: f"{launch.model}, {launch.experts or 'no'} experts"),
        told(lambda: ", ".join(aspects.of_format(launch))),
        told(lambda: f"{launch.layout} on {launch.soc.upper()}"),
        told(lambda: ", ".join(aspects.of_mode(launch))),
        told(lambda: ", ".join(aspects.of_features(launch))),
    )
