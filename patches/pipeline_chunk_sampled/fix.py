"""Upstream: a pipeline's first stages keep the token that was sampled behind a prompt's chunk.
Right: the prompt goes on with its own next token.
Fix: fill the mask by which vLLM drops such tokens, from vllm-ascend's list of them.
"""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("runner._pp_receive_prev_sampled_token_ids_to_input_batch")
def mark_unfinished_prompts(runner: Any) -> None:
    mask = runner.discard_request_mask.np
    mask[:] = False
    mask[runner.discard_request_indices.np[: runner.num_discarded_requests]] = True
