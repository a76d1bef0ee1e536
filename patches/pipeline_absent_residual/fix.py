"""Upstream: a model without a residual stream sends None, and the next stage tries to copy it.
Right: there is nothing to copy, and these models never read that buffer.
Fix: leave the None out of what a stage sends.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("runner.load_model")
def watch_the_output(runner: Any) -> None:
    from vllm.distributed import get_pp_group

    if not get_pp_group().is_last_rank:
        runner.get_model().register_forward_hook(_leave_out_none)


def _leave_out_none(model: Any, inputs: Any, output: Any) -> None:
    if "residual" in output.tensors and output.tensors["residual"] is None:
        del output.tensors["residual"]
