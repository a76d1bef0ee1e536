"""Upstream: with its own scheduler, a step that is shorter than the context is refused.
Right: that scheduler splits no prompt, so a step must hold the longest one.
Fix: lengthen the step and say so. 0.10.2 does the same for models without MLA.
"""

from typing import Any

from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import before


@before("vllm_ascend.core.schedule_config:AscendSchedulerConfig.__post_init__")
def fit_the_step(config: Any) -> None:
    step, context = config.max_num_batched_tokens, config.max_model_len
    if step < context and not config.enable_chunked_prefill:
        log.warning(
            f"The Ascend scheduler splits no prompt, so --max-num-batched-tokens is {context} "
            f"instead of {step}. If that needs too much memory, lower --max-model-len."
        )
        config.max_num_batched_tokens = context
