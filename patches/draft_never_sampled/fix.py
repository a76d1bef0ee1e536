"""Upstream: it zeroes a draft's probability to draw a substitute, and restores it from a view.
Right: a draft is accepted with the probability that the model gives it.
Fix: draw the substitute from a copy.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.sample.rejection_sampler:sample_recovered_tokens_pytorch")
def draw_from_a_copy(original: Function, *args: Any, **kwargs: Any) -> None:
    recovered, ends, drafts, draft_probs, target_probs, *rest = args
    original(recovered, ends, drafts, draft_probs, target_probs.clone(), *rest, **kwargs)
