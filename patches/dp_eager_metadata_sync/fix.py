"""Makes eager DP ranks agree on what chooses a step's exchange: two flags and the token count."""

from typing import Any

import torch
from vllm.distributed import get_dp_group

from vllm_ascend_patches.runtime.overrides import Function, wraps

_RUNNER = "vllm_ascend.worker.model_runner_v1:NPUModelRunner"


@wraps(f"{_RUNNER}._sync_metadata_across_dp")
def sync_in_eager_mode(
    original: Function, runner: Any, num_tokens: int, with_prefill: bool, enable_dbo: bool
) -> Any:
    if runner.dp_size == 1 or not runner.vllm_config.model_config.enforce_eager:
        return original(runner, num_tokens, with_prefill, enable_dbo)
    own = [num_tokens if rank == runner.dp_rank else 0 for rank in range(runner.dp_size)]
    summed = torch.tensor([*own, with_prefill, not enable_dbo], dtype=torch.int32, device="cpu")
    torch.distributed.all_reduce(summed, group=get_dp_group().cpu_group)
    *counts, prefilling, without_dbo = summed.tolist()
    runner.most_tokens_across_dp = max(counts)
    # Given the counts, vLLM leaves out its own all-reduce for them. Nothing needs padding.
    return num_tokens, summed[:-2], prefilling > 0, without_dbo == 0


@wraps(f"{_RUNNER}._select_moe_comm_method")
def choose_by_the_busiest_rank(original: Function, runner: Any, num_tokens: int) -> Any:
    return original(runner, getattr(runner, "most_tokens_across_dp", num_tokens))
