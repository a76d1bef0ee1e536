"""Upstream: it names the rows that have a grammar in a tensor, which xgrammar refuses on the host.
Right: xgrammar gets them as a list.
Fix: put each grammar's masks at its request's rows, and pass those rows as a list.
"""

from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm.v1.structured_output.utils:apply_grammar_bitmask")
def mask_the_logits(step: Any, grammars: Any, batch: Any, logits: Tensor) -> None:
    import xgrammar

    logits_rows = _rows_by_request(step, batch.req_ids)
    mask_rows = _rows_by_request(step, grammars.structured_output_request_ids)
    present = [name for name in mask_rows if name in logits_rows]
    sources = [row for name in present for row in mask_rows[name]]
    targets = [row for name in present for row in logits_rows[name]]

    given = grammars.grammar_bitmask
    masks = torch.zeros(len(logits), given.shape[1], dtype=torch.int32, device="cpu")
    masks[targets] = torch.from_numpy(given[sources])
    xgrammar.apply_token_bitmask_inplace(logits, masks, indices=targets)  # type: ignore[attr-defined]


def _rows_by_request(step: Any, requests: list[str]) -> dict[str, range]:
    """A request has a row for its next token, and one for each draft."""
    rows, start = {}, 0
    for name in requests:
        end = start + 1 + len(step.scheduled_spec_decode_tokens.get(name, ()))
        rows[name], start = range(start, end), end
    return rows
