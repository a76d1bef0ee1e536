"""Upstream: its torch code measures top_p against the whole vocabulary, whatever top_k has left.
Right: top_k comes first, and top_p is a share of what is left.
Fix: where a step has both, find each request's lowest logit that way. It still sorts once.
"""

from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, wraps

_MOST_FOR_THE_OPERATOR = 1024


@wraps("vllm_ascend.sample.sampler:AscendTopKTopPSampler._apply_top_k_top_p", releases="<0.13")
def limit_large_k(original: Function, sampler: Any, logits: Tensor, k: Any, p: Any) -> Any:
    """Otherwise upstream takes an operator, which is right. It waits for the same value."""
    if k is not None and p is not None and int(k.max()) > _MOST_FOR_THE_OPERATOR:
        return _limited(logits, k, p)
    return original(sampler, logits, k, p)


@wraps("vllm_ascend.sample.sampler:apply_top_k_top_p", releases=">=0.13")
def limit(original: Function, logits: Tensor, k: Any, p: Any) -> Any:
    return original(logits, k, p) if k is None or p is None else _limited(logits, k, p)


def _limited(logits: Tensor, k: Tensor, p: Tensor) -> Tensor:
    rising = logits.sort(dim=-1).values
    lowest_of_k = rising.gather(-1, logits.shape[1] - k.long().unsqueeze(1))
    left = rising.masked_fill(rising < lowest_of_k, -torch.inf)
    mass_so_far = left.softmax(dim=-1, dtype=torch.float32).cumsum(dim=-1)
    # The likeliest token always stays.
    dropped = (mass_so_far[:, :-1] <= 1 - p.unsqueeze(1)).sum(dim=-1, keepdim=True)
    return logits.masked_fill_(logits < rising.gather(-1, dropped), -torch.inf)
