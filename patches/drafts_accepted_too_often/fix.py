"""Upstream: three or more drafts are checked as a block, by a rule that accepts too many.
Right: each draft stays with its own probability, and the first that does not ends the step.
Fix: check them one by one, with the kernels that upstream takes for one or two drafts.
"""

from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, wraps

_AS_A_BLOCK_FROM = 3


@wraps("vllm_ascend.sample.rejection_sampler:rejection_sample")
def check_one_by_one(
    original: Function,
    drafts: Tensor,
    counts: list[int],
    most: int,
    ends: Tensor,
    draft_probs: Any,
    probs: Tensor,
    bonus: Tensor,
    settings: Any,
) -> Any:
    if most < _AS_A_BLOCK_FROM or settings.all_greedy:
        return original(drafts, counts, most, ends, draft_probs, probs, bonus, settings)
    from vllm_ascend.sample import rejection_sampler as upstream

    requests, device = len(counts), probs.device
    tokens = probs.new_full((requests, most + 1), upstream.PLACEHOLDER_TOKEN_ID, dtype=torch.int32)
    is_greedy = settings.temperature == upstream.GREEDY_TEMPERATURE
    if not settings.all_random:
        _check_greedy(upstream, tokens, counts, (ends, drafts, probs.argmax(-1), bonus), is_greedy)

    draws = upstream.generate_uniform_probs(len(drafts), counts, settings.generators, device)
    both = drafts, draft_probs, probs
    substitutes = upstream.sample_recovered_tokens(most, counts, ends, *both, settings, device)
    inputs, sizes = (tokens, ends, *both, bonus, substitutes), (is_greedy, most, probs.shape[1])
    if upstream.HAS_TRITON:
        grid, block = upstream.cal_grid_and_block_size(requests)
        kernel = upstream.rejection_random_sample_kernel[(grid,)]
        options = {"NO_DRAFT_PROBS": draft_probs is None, "BLOCK_SIZE": block}
        kernel(*inputs, draws.float(), *sizes, requests, **options)
    else:
        upstream.rejection_random_sample_pytorch(*inputs, draws, *sizes, draft_probs is None)
    return tokens


def _check_greedy(
    upstream: Any, tokens: Tensor, counts: list[int], inputs: tuple[Tensor, ...], is_greedy: Tensor
) -> None:
    most = tokens.shape[1] - 1
    if upstream.HAS_TRITON:
        shape = upstream.cal_grid_and_block_size(len(counts))
        upstream.rejection_greedy_sample_with_triton(
            tokens, counts, *inputs, is_greedy, most, *shape
        )
    else:
        upstream.rejection_greedy_sample_pytorch(tokens, *inputs, counts, most, is_greedy)
