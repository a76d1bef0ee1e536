"""Upstream: behind a chunk of a prompt, the drafter puts the prompt's last token.
Right: the prompt's next token belongs there.
Fix: for each unfinished prompt of a step, write that token over upstream's.
"""

from __future__ import annotations

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("drafter.prepare_next_token_ids_padded")
def continue_the_prompt(original: Function, drafter: Any, *args: Any, **kwargs: Any) -> Any:
    next_tokens, counts = original(drafter, *args, **kwargs)
    runner, unfinished = drafter.runner, drafter.runner.num_discarded_requests
    if unfinished:
        rows = runner.discard_request_indices.np[:unfinished]
        lengths = runner.optimistic_seq_lens_cpu.numpy()[rows]
        tokens = torch.from_numpy(runner.input_batch.token_ids_cpu[rows, lengths])
        on_device = tokens.pin_memory().to(next_tokens.device, non_blocking=True)
        next_tokens[runner.discard_request_indices.gpu[:unfinished]] = on_device.to(next_tokens)
    return next_tokens, counts
