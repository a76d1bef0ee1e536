"""What transformers makes of an answer: the independent reference."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM


@functools.lru_cache(maxsize=4)
def _load(checkpoint: Path) -> Any:
    model = AutoModelForCausalLM.from_pretrained(checkpoint).float().eval()
    for block in model.modules():
        if type(block).__name__ == "Llama4TextMoe":
            block.forward = functools.partial(_token_by_token, block.forward)
    return model


def _token_by_token(forward: Any, states: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """transformers 4.55 mixes up the routing weights of different tokens in Llama 4's block."""
    return tuple(map(torch.cat, zip(*map(forward, states.split(1, dim=1)))))


def log_probabilities(
    checkpoint: Path, prompts: Sequence[Sequence[int]], answers: Sequence[Sequence[int]]
) -> list[torch.Tensor]:
    """For each answer, a row of float32 log-probabilities at each of its tokens.

    The reference is fed the answer's own tokens, so one early difference does not spoil the rest.
    """
    model = _load(checkpoint)
    rows = []
    with torch.no_grad():
        for prompt, answer in zip(prompts, answers):
            logits = model(torch.tensor([[*prompt, *answer]]), use_cache=False).logits[0]
            rows.append(logits[len(prompt) - 1 : -1].log_softmax(-1))
    return rows
