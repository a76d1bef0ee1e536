"""Upstream: MLA reorders the batch after the sampler's tensors are made.
Right: their rows are in the order of the batch.
Fix: if requests have moved, make them again.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, after, before

_WITH_MLA = Switch()


@before("runner.load_model")
def notice_mla(runner: Any) -> None:
    if runner.model_config.use_mla:
        _WITH_MLA.turn_on()


@after("runner._prepare_inputs", when=_WITH_MLA)
def follow_the_moves(runner: Any) -> None:
    if runner.input_batch.batch_update_builder.moved:
        runner.input_batch.refresh_metadata()
