"""Upstream: the logits processors never hear of a request.
Right: in each step, they hold the settings of each row of the batch.
Fix: whenever the batch has changed, give the sampler new processors that know its rows.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, after
from vllm_ascend_patches.runtime.state import State

_ASKED_FOR = Switch()
_IS_KNOWN = State[bool](__name__, "is_known")  # on the sampling metadata, which a change renews


@after("vllm_ascend.worker.npu_input_batch:InputBatch.add_request")
def notice_request(batch: Any) -> None:
    if not _ASKED_FOR.is_on and _needs_processors(batch):
        _ASKED_FOR.turn_on()


@after("runner._process_reqs", when=_ASKED_FOR)
def tell_processors(runner: Any) -> None:
    """By now MLA has reordered the batch."""
    from vllm.v1.sample.logits_processor import BatchUpdate, init_builtin_logitsprocs

    batch, update = runner.input_batch, None
    metadata = batch.sampling_metadata
    if not _IS_KNOWN.get(metadata) and _needs_processors(batch):
        metadata.logitsprocs = init_builtin_logitsprocs(
            pin_memory_available=batch.pin_memory, max_num_reqs=batch.num_reqs, device=batch.device
        )
        requests = enumerate(runner.requests[name] for name in batch.req_ids)
        added = [(row, each.sampling_params, each.output_token_ids) for row, each in requests]
        update = BatchUpdate(batch_size=batch.num_reqs, removed=[], moved=[], added=added)
    _IS_KNOWN.set(metadata, True)
    for processor in metadata.logitsprocs.all:
        processor.update_state(update)  # even without one, min_tokens counts


def _needs_processors(batch: Any) -> bool:
    return bool(batch.min_p_reqs or batch.min_tokens or any(batch.logit_bias))
