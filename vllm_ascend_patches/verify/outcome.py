"""How a launch ended."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vllm_ascend_patches.emulator.meter import Event
from vllm_ascend_patches.verify import reference
from vllm_ascend_patches.verify.rank import Answer

Trace = Mapping[int, Sequence[Event]]  # by global rank
_FIRST_EXCEPTION = re.compile(
    r"Traceback \(most.*?[\n\]\)] ?"
    r"([\w.]*(?:Error|Exception|NotEmulated|\.exc\.\w+)(?:: [^\n]*|(?=\n)))",
    re.S,
)


@dataclass(frozen=True)
class Score:
    error: float  # the largest difference from the reference's log-probabilities
    agreeing: int  # tokens that the reference would have chosen too
    tokens: int

    def __str__(self) -> str:
        return f"error {self.error:.2g}, {self.agreeing} of {self.tokens} tokens agree"


@dataclass(frozen=True)
class Outcome:
    verdict: str  # "right", "wrong-output", "hang", "crash" or "not-emulated"
    detail: str
    score: Score | None = None
    answers: Sequence[Answer] = field(default=(), repr=False)
    events: Trace = field(default_factory=dict, repr=False)  # from the first request on
    workers: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    workers_after: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    log: str = field(default="", repr=False)

    def names(self, kind: str, rank: int = 0) -> list[str]:
        return [event.name for event in self.events.get(rank, ()) if event.kind == kind]

    @property
    def exchanges(self) -> set[str]:
        """Told from the operators that ran, not from what vllm-ascend meant to run."""
        signs = {
            "npu_moe_distribute_dispatch": "mc2",
            "npu_moe_token_permute": "all-to-all",
            "npu_moe_init_routing_v2": "all-gather",
        }
        ran = {event.name for events in self.events.values() for event in events}
        return {kind for sign, kind in signs.items() if any(sign in name for name in ran)}


def score(checkpoint: Path, answers: Sequence[Answer]) -> Score:
    expected = reference.log_probabilities(
        checkpoint, [each.prompt for each in answers], [each.tokens for each in answers]
    )
    steps = [
        step
        for answer, rows in zip(answers, expected)
        for step in zip(answer.tokens, answer.log_probabilities, rows)
    ]
    errors = [
        abs(value - float(row[token])) for _, top, row in steps for token, value in top.items()
    ]
    return Score(
        error=math.inf if any(map(math.isnan, errors)) else max(errors),
        agreeing=sum(token == int(row.argmax()) for token, _, row in steps),
        tokens=len(steps),
    )


def explain_failure(log: str, trace: Trace) -> tuple[str, str]:
    """The verdict and the cause of a launch that gave no answers."""
    for event in (event for events in trace.values() for event in events):
        if event.kind == "error":  # the emulator raises where a device would wait for ever
            return "hang", " ".join(event.message.split())
    # The first exception is the cause. The later ones are other processes noticing it.
    raised = _FIRST_EXCEPTION.search(log)
    cause = raised[1] if raised else log.strip().rpartition("\n")[2]
    return "not-emulated" if re.search("NotEmulated|'triton'", cause) else "crash", cause
