"""Shares the DP ranks' token counts in one all-reduce on the host per step.

The oldest runner makes one all-reduce for the largest count, and vLLM then a second for all counts.
"""

from __future__ import annotations

from typing import Any

import torch
from vllm.distributed import get_dp_group

from vllm_ascend_patches.runtime.hooks import Function, Switch, wraps
from vllm_ascend_patches.runtime.state import Scoped

SHARING = Switch()
_WITH_TWO_ALL_REDUCES = "<0.10"


class _Step:
    def __init__(self, is_idle: bool) -> None:
        self.is_idle = is_idle
        self.counts: torch.Tensor | None = None


_STEP = Scoped[_Step]()


def padded(runner: Any, tokens: int) -> int:
    fits_a_graph = runner.use_aclgraph and tokens <= runner.aclgraph_batch_sizes[-1]
    return runner.vllm_config.pad_for_cudagraph(tokens) if fits_a_graph else tokens


@wraps("runner.execute_model", releases=_WITH_TWO_ALL_REDUCES, when=SHARING)
def note_busy_step(original: Function, *args: Any, **kwargs: Any) -> Any:
    with _STEP.holding(_Step(is_idle=False)):
        return original(*args, **kwargs)


@wraps("worker.execute_dummy_batch", releases=_WITH_TWO_ALL_REDUCES, when=SHARING)
def note_idle_step(original: Function, worker: Any) -> None:
    with _STEP.holding(_Step(is_idle=True)):
        original(worker)


@wraps("runner._get_forward_metadata_across_dp", releases=_WITH_TWO_ALL_REDUCES, when=SHARING)
def share_counts_too(original: Function, runner: Any, tokens: int, with_prefill: bool) -> Any:
    """Answers as the original does: the most tokens on a rank, and whether any rank prefills."""
    step = _STEP.value
    if step is None:
        return original(runner, tokens, with_prefill)
    own = [0] * runner.dp_size
    own[runner.dp_rank] = 0 if step.is_idle else tokens
    shared = torch.tensor([*own, with_prefill], dtype=torch.int32, device="cpu")
    torch.distributed.all_reduce(shared, group=get_dp_group().cpu_group)
    *scheduled, prefilling = shared.tolist()
    most = max(1, *scheduled)
    # An idle rank runs as many tokens as the busiest has, and does not pad them.
    is_in_torchair = runner.torchair_graph_enabled and not prefilling
    idle = runner.select_torchair_padded_batch_size(most) if is_in_torchair else most
    step.counts = shared.new_tensor([padded(runner, each) if each else idle for each in scheduled])
    return most, prefilling > 0


@wraps("vllm.forward_context:DPMetadata.make", releases=_WITH_TWO_ALL_REDUCES, when=SHARING)
def reuse_counts(
    original: Function, config: Any, metadata: Any, tokens: int, counts: Any = None
) -> Any:
    step = _STEP.value
    if step and counts is None:
        counts, step.counts = step.counts, None  # once: a draft model has counts of its own
    return original(config, metadata, tokens, counts)
