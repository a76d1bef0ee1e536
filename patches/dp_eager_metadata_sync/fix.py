"""Upstream: in eager mode each DP rank chooses the MoE communication method by its own batch.
Right: all ranks must choose alike, or they wait in different collectives.
Fix: share the token counts and two flags on the host, and choose by the busiest rank.
"""

from typing import Any

import torch
from vllm.distributed import get_dp_group

from vllm_ascend_patches.runtime.hooks import Function, wraps
from vllm_ascend_patches.runtime.state import State

_MOST_TOKENS = State[int](__name__, "most_tokens")  # on the runner, from a sync to the next choice


@wraps("runner._sync_metadata_across_dp")
def sync_in_eager_mode(
    original: Function, runner: Any, num_tokens: int, with_prefill: bool, enable_dbo: bool
) -> Any:
    if runner.dp_size == 1 or not runner.vllm_config.model_config.enforce_eager:
        return original(runner, num_tokens, with_prefill, enable_dbo)
    own = [num_tokens if rank == runner.dp_rank else 0 for rank in range(runner.dp_size)]
    summed = torch.tensor([*own, with_prefill, not enable_dbo], dtype=torch.int32, device="cpu")
    torch.distributed.all_reduce(summed, group=get_dp_group().cpu_group)
    *counts, prefilling, without_dbo = summed.tolist()
    _MOST_TOKENS.set(runner, max(counts))
    # Given the counts, vLLM leaves out its own all-reduce for them. Nothing needs padding.
    return num_tokens, summed[:-2], prefilling > 0, without_dbo == 0


@wraps("runner._select_moe_comm_method")
def choose_by_the_busiest_rank(original: Function, runner: Any, num_tokens: int) -> Any:
    most = _MOST_TOKENS.get(runner) or 0
    _MOST_TOKENS.set(runner, None)
    return original(runner, max(num_tokens, most))
