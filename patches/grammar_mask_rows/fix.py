"""Upstream: the runner looks for a request's mask in the row that the request has in the batch.
Right: only requests with a grammar have masks, one for each token that they sample.
Fix: put each mask beside its row of the logits.
"""

from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("runner.apply_grammar_bitmask")
def mask_own_rows(runner: Any, scheduler_output: Any, logits: Tensor) -> Tensor:
    from xgrammar.matcher import apply_token_bitmask_inplace

    drafts = scheduler_output.scheduled_spec_decode_tokens
    rows_of, start = {}, 0
    for name in runner.input_batch.req_ids:
        rows_of[name] = range(start, start + 1 + len(drafts.get(name, ())))
        start = rows_of[name].stop
    places = scheduler_output.structured_output_request_ids
    rows = [row for name in sorted(places, key=places.get) for row in rows_of[name]]
    masked = logits[rows].to("cpu").float()  # xgrammar has no kernel for the NPU
    apply_token_bitmask_inplace(masked, torch.from_numpy(scheduler_output.grammar_bitmask))
    logits[rows] = masked.to(runner.device).to(logits.dtype)
    return logits
