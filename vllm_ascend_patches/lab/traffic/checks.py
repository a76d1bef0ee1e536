"""Holds a server's replies against the reference, and against what each request asked for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from torch import Tensor

from vllm_ascend_patches.lab import reference
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.traffic import sampling
from vllm_ascend_patches.lab.traffic.client import Choice, Reply
from vllm_ascend_patches.lab.traffic.vocabulary import END, WORDS

_LOWEST = -9999.0  # what the API gives for a log-probability of minus infinity


@dataclass
class Findings:
    error: float = 0  # the largest difference from the reference's log-probabilities
    tokens: int = 0
    agreeing: int = 0  # tokens that their request could get from the reference
    problems: list[str] = field(default_factory=list)  # one for each wrong reply


def check(checkpoint: Path, replies: Sequence[Reply], tolerance: float) -> Findings:
    valid = [reply for reply in replies if not reply.request.is_invalid]
    sequences = [[*reply.prompt, *choice.tokens] for reply in valid for choice in reply.choices]
    logits = iter(reference.ask(reference.logits, checkpoint, sequences))
    findings = Findings()
    for reply in replies:
        if problems := list(_Check(reply, tolerance, findings).problems(logits)):
            findings.problems.append(f"{reply.request} {problems[0]}")
    return findings


class _Check:
    def __init__(self, reply: Reply, tolerance: float, findings: Findings) -> None:
        self._reply, self._tolerance, self._findings = reply, tolerance, findings
        self._settings = reply.request.settings

    def problems(self, logits: Iterator[Tensor]) -> Iterator[str]:
        request, prompt, choices, is_rejected = self._reply
        if request.is_invalid:
            yield from [] if is_rejected else ["was accepted"]
            return
        if request.hangs_up_after is None and len(choices) != self._settings.get("n", 1):
            yield f"got {len(choices)} answers"
        for index, (choice, rows) in enumerate(zip(choices, logits)):
            yield from self._of_the_prompt(choice, rows[: len(prompt) - 1])
            yield from self._of_the_tokens(index, choice, rows[len(prompt) - 1 : -1])
            if request.hangs_up_after is None:
                yield from _of_the_ending(request, choice)

    def _of_the_prompt(self, choice: Choice, rows: Tensor) -> Iterator[str]:
        if (count := self._settings.get("prompt_logprobs")) is not None:
            tokens = self._reply.prompt[1:]
            for problem in self._of_the_likeliest(tokens, choice.prompt_likeliest, rows, count):
                yield f"{problem} of its prompt"

    def _of_the_tokens(self, index: int, choice: Choice, logits: Tensor) -> Iterator[str]:
        request, prompt, *_ = self._reply
        tokens, settings = choice.tokens, self._settings
        noise: Sequence[Tensor | None] = [None] * len(tokens)
        if "seed" in settings:  # each of `n` answers has the next seed
            noise = sampling.seeded_noise(settings["seed"] + index, len(tokens), logits.shape[1])
        rows = [
            sampling.within_grammar(row, request.pattern, tokens[:step])
            for step, row in enumerate(logits)
        ]
        self._findings.tokens += len(tokens)
        for step, (token, row) in enumerate(zip(tokens, rows)):
            adjusted = sampling.adjusted(row, settings, prompt, tokens[:step])
            if row[token] == -math.inf:
                yield f"broke its grammar with {choice.text!r}"
            elif sampling.could_be_chosen(
                token, adjusted, settings, noise[step], slack=2 * self._tolerance
            ):
                self._findings.agreeing += 1
            else:
                best = int(adjusted.argmax())
                yield f"got a token that it could not get, at step {step} ({token}, best {best})"
        if (count := settings["logprobs"]) is not None:
            yield from self._of_the_likeliest(tokens, choice.likeliest, rows, count)

    def _of_the_likeliest(
        self,
        tokens: Sequence[int],
        given: Sequence[Mapping[int, float]],
        rows: Sequence[Tensor] | Tensor,
        count: int,
    ) -> Iterator[str]:
        """Each step has its own token, and the `count` likeliest."""
        if len(given) != len(tokens):
            yield f"got {len(given)} log-probabilities for the {len(tokens)} tokens"
        for step, (token, top, row) in enumerate(zip(tokens, given, rows)):
            expected = row.log_softmax(0).clamp(min=_LOWEST)
            is_known = token in top and all(0 <= each < len(row) for each in top)
            if not is_known or not count <= len(top) <= count + 1:
                yield f"got the log-probabilities of tokens {list(top)} at step {step}"
                continue
            values = [max(value, _LOWEST) for value in top.values()]
            errors = [
                *(value - float(expected[each]) for each, value in zip(top, values)),
                *(a - b for a, b in zip(sorted(values)[::-1], expected.topk(count)[0].tolist())),
            ]
            error = math.inf if any(map(math.isnan, errors)) else max(map(abs, errors))
            self._findings.error = max(self._findings.error, error)
            if error > self._tolerance:
                yield f"got log-probabilities that are off by {error:.2g} at step {step}"


def _of_the_ending(request: Request, choice: Choice) -> Iterator[str]:
    got = len(choice.tokens), choice.finish_reason, choice.text
    if got not in (expected := list(_endings(request, choice.tokens))):
        yield f"ended as {got}, not as {expected[0]}"


def _endings(request: Request, tokens: Sequence[int]) -> Iterator[tuple[int, str, str]]:
    """How many of these tokens the answer has, why it ends, and its text."""
    settings, text = request.settings, ""
    last = [*settings.get("stop_token_ids", ()), *([] if settings["ignore_eos"] else [END])]
    for count, token in enumerate(tokens[: request.new_tokens], 1):
        if token in last:
            yield count, "stop", text
            if count < request.new_tokens:  # at the limit both reasons hold, and releases differ
                return
        text += WORDS[token]
        if stops := [stop for stop in settings.get("stop", ()) if stop in text]:
            kept = len(stops[0]) if settings.get("include_stop_str_in_output") else 0
            yield count, "stop", text[: text.index(stops[0]) + kept]
            return
    yield request.new_tokens, "length", text
