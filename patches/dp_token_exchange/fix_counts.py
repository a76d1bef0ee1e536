"""One all-reduce on the host a step. The runner of 0.9.2 makes one, and vLLM then a second."""

from types import SimpleNamespace
from typing import Any

import torch
from vllm.distributed import get_dp_group

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import padded

_RUNNER = "vllm_ascend.worker.model_runner_v1:NPUModelRunner"
_step = SimpleNamespace(is_idle=False, counts=None)


@wraps("vllm_ascend.worker.worker_v1:NPUWorker.execute_dummy_batch", dormant=True)
def note_idle_step(original: Function, worker: Any) -> None:
    _step.is_idle = True
    original(worker)


@wraps(f"{_RUNNER}._get_forward_metadata_across_dp", dormant=True)
def share_counts_too(original: Function, runner: Any, tokens: int, with_prefill: bool) -> Any:
    """Answers as the original does: the most tokens on a rank, and whether any rank prefills."""
    own = [0] * runner.dp_size
    own[runner.dp_rank] = 0 if _step.is_idle else tokens
    shared = torch.tensor([*own, with_prefill], dtype=torch.int32, device="cpu")
    torch.distributed.all_reduce(shared, group=get_dp_group().cpu_group)
    *scheduled, prefilling = shared.tolist()
    most = max(1, *scheduled)
    # An idle rank runs as many tokens as the busiest has, and does not pad them.
    counts = [padded(runner, each) if each else most for each in scheduled]
    _step.is_idle, _step.counts = False, shared.new_tensor(counts)
    return most, prefilling > 0


@wraps("vllm.forward_context:DPMetadata.make", dormant=True)
def reuse_counts(
    original: Function, config: Any, metadata: Any, tokens: int, counts: Any = None
) -> Any:
    """Once only: the profile run and a draft model have counts of their own."""
    shared, _step.counts = _step.counts, None
    return original(config, metadata, tokens, shared if counts is None else counts)
