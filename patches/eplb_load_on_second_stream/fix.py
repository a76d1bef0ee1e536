"""Upstream: dynamic EPLB counts and gathers the load on a second stream, and races with the first.
Right: the load is read after it was written, and no memory is reused while a stream needs it.
Fix: do that work on the current stream.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm_ascend.eplb.utils:moe_load_async_stream")
def stay_on_the_current_stream() -> Any:
    return torch.npu.current_stream()  # type: ignore[attr-defined]
