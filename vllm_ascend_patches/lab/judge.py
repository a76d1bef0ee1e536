"""The one judge: how a run ended."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vllm_ascend_patches.emulator import gaps
from vllm_ascend_patches.emulator.meter import Event
from vllm_ascend_patches.eplb.map_file import MapFileError
from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.lab import reference
from vllm_ascend_patches.lab.adapters import merged_with
from vllm_ascend_patches.lab.experiment import Answer
from vllm_ascend_patches.lab.privacy import anonymous
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.traffic.checks import check
from vllm_ascend_patches.lab.traffic.client import Reply
from vllm_ascend_patches.plan.files import digest

Trace = Mapping[int, Sequence[Event]]  # by global rank
# The largest error in log-probability of a right engine, with room to spare. Faults give about 1.
TOLERANCE = {"float32": 1e-4, "float16": 0.02, "bfloat16": 0.1, "W8A8": 0.1}
_ALL_GATHERS_SORT = ("npu_moe_init_routing_v2", "npu_moe_init_routing_custom")
# An exception is a refusal only if it comes at start-up, and gives a reason and a way out.
_REFUSALS = re.compile(
    rf"{UnsupportedLaunchError.__name__}|{MapFileError.__name__}"
    r"|ACL Graph does not support deepseek"
    r"|VLLM_USE_V1=1 is not supported with \["
    r"|Pipeline parallelism is not supported for this model|does not support LoRA yet"
    r"|Flash Comm v1 \(Sequence Parallelism\) (is only supported|requires)"
    r"|values that are multiples of tp_size|each graph size must be an integer multiple"
    r"|lmhead_tensor_parallel_size is only supported|tp sizes must divide data_parallel_size"
    r"|[Aa]sync scheduling is (only supported|not supported|not yet compatible) with"
    r"|PP\+MTP is only supported on|only supports padded drafter batch"
    r"|recompute_scheduler_enable can only be enabled"
    r"|speculative decoding is not supported with async scheduling"
)
# Two servers learn of each other only through a request, so that is what they refuse.
_OF_A_PAIR = re.compile(r"(HTTP status 400|aborted a request).*vllm-ascend-patches: ")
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
    problems: Sequence[str] = ()  # of the requests that are not plain, one for each wrong reply

    def verdict(self, dtype: str) -> str:
        return "right" if self.error <= TOLERANCE[dtype] and not self.problems else "wrong-output"

    def __str__(self) -> str:
        figures = f"error {self.error:.2g}, {self.agreeing} of {self.tokens} tokens agree"
        return "; ".join([figures, *self.problems[:1]])


@dataclass(frozen=True)
class Outcome:
    verdict: str  # one of records.VERDICTS
    detail: str
    score: Score | None = None
    answers: Sequence[Answer] = field(default=(), repr=False)
    events: Trace = field(default_factory=dict, repr=False)  # from the first request on
    workers: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    workers_after: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    log: str = field(default="", repr=False)
    seconds: float = 0
    # In the engine's own loop, an idle rank takes as many steps as there is time for.
    steps_vary: bool = False
    served: Mapping[str, int] = field(default_factory=dict)
    drafts: Mapping[str, int] = field(default_factory=dict)
    plain_is_right: bool = False  # so that a failure is owed to the other requests

    def record(self) -> Run:
        """What is worth keeping. It gets published, and compared from run to run."""
        if not self.score:
            detail = re.sub(r"0x\w+", "...", anonymous(self.detail))
            return Run(self.verdict, detail, seconds=self.seconds)
        collectives = [
            (rank, event.name, event.ranks, event.on_device)
            for rank, events in self.events.items()
            for event in events
            if event.kind == "collective"
        ]
        return Run(
            self.verdict,
            "; ".join(self.score.problems[:1]),
            error=float(f"{self.score.error:.2g}") if math.isfinite(self.score.error) else None,
            exchanges=sorted(self.exchanges),
            collectives=len(set(collectives) if self.steps_vary else collectives),
            bits=digest(repr(self.answers).encode()),
            seconds=self.seconds,
            served=self.served,
            drafts=self.drafts,
        )

    def names(self, kind: str, rank: int = 0) -> list[str]:
        return [event.name for event in self.events.get(rank, ()) if event.kind == kind]

    @property
    def exchanges(self) -> set[str]:
        """Told from the operators that ran, not from what vllm-ascend meant to run."""
        found = set()
        for events in self.events.values():
            is_permuted = False  # all-to-all may sort the arrived rows as all-gather does
            for name in (event.name for event in events):
                if "npu_moe_distribute_dispatch" in name:
                    found.add("mc2")
                elif name == "npu_moe_token_permute":
                    found.add("all-to-all")
                    is_permuted = True
                elif name == "npu_moe_token_unpermute":
                    is_permuted = False
                elif name in _ALL_GATHERS_SORT and not is_permuted:
                    found.add("all-gather")
        return found


def score(checkpoint: Path, answers: Sequence[Answer]) -> Score:
    steps: list[tuple[int, dict[int, float], Any]] = []
    for adapter in {each.adapter for each in answers}:
        own = [each for each in answers if each.adapter == adapter]
        asked = [each.prompt for each in own], [each.tokens for each in own]
        weights = merged_with(checkpoint, adapter)
        for answer, rows in zip(own, reference.ask(reference.log_probabilities, weights, *asked)):
            steps += zip(answer.tokens, answer.log_probabilities, rows)
    errors = [
        abs(value - float(row[token])) for _, top, row in steps for token, value in top.items()
    ]
    # Of a bare token we know only that the engine took it for the likeliest.
    errors += [float(row.max() - row[token]) for token, top, row in steps if not top]
    return Score(
        error=math.inf if any(map(math.isnan, errors)) else max(errors, default=0),
        agreeing=sum(token == int(row.argmax()) for token, _, row in steps),
        tokens=len(steps),
    )


def with_replies(plain: Score, checkpoint: Path, replies: Sequence[Reply], dtype: str) -> Score:
    found = check(checkpoint, replies, TOLERANCE[dtype])
    agreeing, tokens = plain.agreeing + found.agreeing, plain.tokens + found.tokens
    return Score(max(plain.error, found.error), agreeing, tokens, found.problems)


def with_drafts(outcome: Outcome, counts: Mapping[str, int]) -> Outcome:
    right, checked = counts.get("right", 0), counts.get("checked", 0)
    if outcome.verdict != "right" or right == checked:
        return replace(outcome, drafts=counts)
    detail = f"{outcome.detail}; {right} of {checked} drafts are the reference's"
    return replace(outcome, verdict="wrong-drafts", detail=detail, drafts=counts)


def tokens_side_by_side(checkpoint: Path, outcomes: Mapping[str, Outcome]) -> dict[str, list[int]]:
    """Each side's answer to one request, and the reference's own."""
    answered = {side: outcome for side, outcome in outcomes.items() if outcome.answers}
    answers = next(iter(answered.values())).answers

    def is_telling(place: int) -> bool:
        """Not so where a right side has taken the other of two almost equally likely tokens."""
        scores = [(score(checkpoint, [o.answers[place]]), o) for o in answered.values()]
        return all((each.agreeing == each.tokens) == o.plain_is_right for each, o in scores)

    longest_first = sorted(range(len(answers)), key=lambda place: -len(answers[place].tokens))
    place = next(filter(is_telling, longest_first), longest_first[0])
    tokens = {side: outcome.answers[place].tokens for side, outcome in answered.items()}
    count = max(map(len, tokens.values()))
    expected = reference.ask(reference.greedy, checkpoint, answers[place].prompt, count)
    return {**tokens, "reference": expected}


def explain_failure(log: str, trace: Trace, *, has_started: bool) -> tuple[str, str]:
    """The verdict and the cause of a launch that gave no answers."""
    # The first exception is the cause. The later ones are other processes noticing it.
    raised = _FIRST_EXCEPTION.search(log)
    cause = raised[1] if raised else log.strip().rpartition("\n")[2]
    if gap := gaps.explain(log[: raised.end()] if raised else log, cause):
        return "not-emulated", gap
    for event in (event for events in trace.values() for event in events):
        if event.kind == "error":  # the emulator raises where a device would wait for ever
            return "hang", " ".join(event.message.split())
    if reason := re.search(
        rf"{re.escape(cause)}\n.*?((?:Value error|Assertion failed), .*?)( \[type=|\n)", log
    ):
        cause = f"{cause}: {reason[1]}"  # pydantic gives it in the next line
    is_refusal = _OF_A_PAIR.search(cause) if has_started else _REFUSALS.search(cause)
    return "refused" if is_refusal else "crash", cause
