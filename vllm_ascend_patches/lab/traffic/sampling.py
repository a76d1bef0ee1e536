"""Which token a request may get next, given the reference's logits. It follows the API's docs."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import regex  # type: ignore[import-untyped]  # transformers brings it; `re` has no partial match
import torch
from torch import Tensor

from vllm_ascend_patches.lab.traffic.vocabulary import END, REASONING, WORDS, tokens_in


def within_grammar(logits: Tensor, pattern: str, earlier: Sequence[int]) -> Tensor:
    if not pattern:
        return logits
    return _only(_continuations(pattern, "".join(WORDS[token] for token in earlier)), logits)


@functools.lru_cache(maxsize=4096)
def _continuations(pattern: str, text: str) -> list[int]:
    matches = regex.compile(pattern).fullmatch
    tokens = [n for n, word in enumerate(WORDS) if n != END and matches(text + word, partial=True)]
    return [*tokens, END] if matches(text) else tokens


def _only(tokens: Sequence[int], logits: Tensor) -> Tensor:
    kept = torch.full_like(logits, -math.inf)
    kept[list(tokens)] = logits[list(tokens)]
    return kept


def adjusted(
    logits: Tensor, settings: Mapping[str, Any], prompt: Sequence[int], earlier: Sequence[int]
) -> Tensor:
    """After the request's restrictions, biases and penalties."""
    logits = _only(settings.get("allowed_token_ids", range(len(logits))), logits)
    for token, bias in settings.get("logit_bias", {}).items():
        logits[int(token)] += bias
    if len(earlier) < settings.get("min_tokens", 0):
        logits[[END, *settings.get("stop_token_ids", ())]] = -math.inf
    seen, penalty = sorted({*prompt, *earlier}), settings["repetition_penalty"]
    logits[seen] = torch.where(logits[seen] > 0, logits[seen] / penalty, logits[seen] * penalty)
    for token, count in Counter(earlier).items():
        logits[token] -= count * settings.get("frequency_penalty", 0)
        logits[token] -= settings.get("presence_penalty", 0)
    if "thinking_token_budget" in settings:
        return _within_budget(logits, settings["thinking_token_budget"], prompt, earlier)
    return logits


def _within_budget(
    logits: Tensor, budget: int, prompt: Sequence[int], earlier: Sequence[int]
) -> Tensor:
    """For a prompt that opens the reasoning, and an answer that does not open another."""
    (start,), end = map(tokens_in, REASONING.values())
    left = max(budget - list(prompt)[::-1].index(start), 0)
    return (
        _only([end[len(earlier) - left]], logits) if 0 <= len(earlier) - left < len(end) else logits
    )


def could_be_chosen(
    token: int, logits: Tensor, settings: Mapping[str, Any], noise: Tensor | None, slack: float
) -> bool:
    """By an engine whose logits differ by up to `slack` from each other. `noise` is a seed's."""
    slack *= settings["repetition_penalty"]
    if not (temperature := settings["temperature"]):
        return bool(logits[token] >= logits.max() - slack > -math.inf)
    logits, slack = logits / temperature, slack / temperature
    if logits[token] == -math.inf or logits[token] < _lowest_kept(logits, settings, slack) - slack:
        return False
    if noise is None:
        return True
    scores = logits - noise.log()
    rivals = scores[logits > _lowest_kept(logits, settings, -slack) + slack]
    return bool((scores[token] >= rivals - slack).all())


def _lowest_kept(logits: Tensor, settings: Mapping[str, Any], spare_mass: float) -> float:
    """The smallest logit that min_p, top_k and top_p leave."""
    kept = logits.sort(descending=True).values
    kept = kept[kept.softmax(0) >= settings.get("min_p", 0) * kept.softmax(0)[0]]
    kept = kept[: settings.get("top_k")]
    mass_above = kept.softmax(0).cumsum(0)[:-1]
    if "top_p" in settings:
        kept = kept[: 1 + int((mass_above < settings["top_p"] + spare_mass).sum())]
    return float(kept[-1])


def seeded_noise(seed: int, steps: int, vocabulary: int) -> list[Tensor]:
    """vLLM draws one row for each token, and takes the largest probability over its noise."""
    generator = torch.Generator("npu").manual_seed(seed)
    return [
        torch.empty(vocabulary, device="npu").exponential_(generator=generator).cpu()
        for _ in range(steps)
    ]
