"""The part of the demo that runs inside the stack, on the emulator."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM

from vllm_ascend_patches.lab.checkpoints import write_checkpoint
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

NEW_TOKENS = 12
EXPERIMENT = tiny(
    "glm4_moe", soc="a3", tp=2, expert_parallel=True, requests=[[Request(11, NEW_TOKENS)]]
)


def _greedy_reference(prompt: list[int]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        write_checkpoint(EXPERIMENT.launch.model, Path(folder))
        model = AutoModelForCausalLM.from_pretrained(folder)
    tokens = list(prompt)
    for _ in range(NEW_TOKENS):
        tokens.append(int(model(torch.tensor([tokens])).logits[0, -1].argmax()))
    return tokens[len(prompt) :]


def _row(title: str, tokens: Sequence[int], note: str = "") -> str:
    return f"{title:13}{''.join(f'{token:4}' for token in tokens)}  {note}".rstrip()


def main() -> int:
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    print("\nA tiny GLM-4.5, two ranks, expert parallel, on an emulated A3. No NPU is used.")
    outcomes = {}
    for title, selection in (("unpatched", "none"), ("patched", "default")):
        print(f"Running vLLM, {title} ...", flush=True)
        outcome = outcomes[title] = run(EXPERIMENT, selection)
        if not outcome.answers:
            sys.exit(f"{outcome.log}\nThe {title} engine gave no answer: {outcome.detail}")
    print("\nThe tokens that each answers with:")
    print(_row("transformers", _greedy_reference(outcomes["unpatched"].answers[0].prompt)))
    for title, outcome in outcomes.items():
        print(_row(title, outcome.answers[0].tokens, outcome.verdict))
    print("\nLog-probabilities against transformers, given the engine's own tokens:")
    for title, outcome in outcomes.items():
        print(f"{title:14}{outcome.detail}")
    return int([outcome.verdict for outcome in outcomes.values()] != ["wrong-output", "right"])


if __name__ == "__main__":
    sys.exit(main())
