"""Upstream: a later stage's input buffers are as long as its first dummy run, a short one for MC2.
Right: they hold the longest step.
Fix: make them before the profile run. Under FlashComm1, flashcomm1-pipeline-shard does that.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("runner.profile_run")
def make_the_buffers(runner: Any) -> None:
    from vllm.distributed import get_pp_group
    from vllm_ascend.utils import enable_sp

    if get_pp_group().is_first_rank or enable_sp(runner.vllm_config):
        return
    if runner.intermediate_tensors is None:
        runner.intermediate_tensors = runner.get_model().make_empty_intermediate_tensors(
            batch_size=runner.max_num_tokens, dtype=runner.dtype, device=runner.device
        )
