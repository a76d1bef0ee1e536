"""Upstream: the runner looks for the row of every request that has a token mask.
Right: the scheduler also sends the masks of requests that are not in this step.
Fix: leave those out.
"""

from dataclasses import replace
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("runner.apply_grammar_bitmask")
def mask_scheduled_only(original: Function, runner: Any, step: Any, logits: Any) -> Any:
    places = step.structured_output_request_ids
    kept = {name: place for name, place in places.items() if name in step.num_scheduled_tokens}
    if not kept:
        return logits
    drafts = step.scheduled_spec_decode_tokens
    in_order = sorted(places, key=places.get)
    is_kept = [name in kept for name in in_order for _ in range(1 + len(drafts.get(name, ())))]
    masks = step.grammar_bitmask[is_kept]
    step = replace(step, structured_output_request_ids=kept, grammar_bitmask=masks)
    return original(runner, step, logits)
