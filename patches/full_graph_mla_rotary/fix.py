"""Upstream: MLA turns FULL into FULL_DECODE_ONLY, after it was decided to keep no rotary buffers.
Right: a graph reads each step's cosines and sines from buffers that stay in place.
Fix: ask for those buffers again once the mode is settled.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("runner.initialize_aclgraph_capture")
def keep_rotary_buffers(runner: Any) -> None:
    from vllm_ascend.ascend_forward_context import set_cos_and_sin

    # It does nothing if they exist, or if the launch needs none.
    set_cos_and_sin(
        runner.vllm_config,
        runner.max_num_reqs,
        runner.uniform_decode_query_len,
        runner.dtype,
        runner.device,
    )
