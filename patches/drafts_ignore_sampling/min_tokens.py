"""From 0.23 on, async scheduling counts a step's drafts as kept, which ends min_tokens early."""

from __future__ import annotations

from typing import Any


def recount(runner: Any, drafts: list[int]) -> list[int]:
    """Tells the ban on stop tokens each answer's length. Returns the drafts that it allows."""
    from vllm.v1.sample.logits_processor import BatchUpdate

    batch, allowed, answers = runner.input_batch, list(drafts), []
    for row, name in enumerate(batch.req_ids):
        if (asked := runner.requests[name].sampling_params) and asked.min_tokens:
            context = int(runner.optimistic_seq_lens_cpu[row]) - drafts[row]
            length = max(context - int(batch.num_prompt_tokens[row]), 0)
            answers.append((row, asked, None, [-1] * length))  # -1 is a token that is on its way
            if length < asked.min_tokens:
                allowed[row] = min(drafts[row], asked.min_tokens - length - 1)
    if answers:
        for processor in batch.logitsprocs.all:
            processor.update_state(BatchUpdate(batch.num_reqs, (), answers, ()))
    return allowed
