"""Upstream: the expert group's buffer is sized as if each token went to one expert.
Right: fused all-to-all keeps an int8 row and a 16-bit row there for each choice of each token.
Fix: where that kernel can run, raise the size to what it needs. Never lower it.
"""

import math

from vllm_ascend_patches.runtime.hooks import Function, wraps

_BYTES_A_VALUE = 3
_SPARE_MB = 10  # for the kernel's scales, counts and flags


@wraps("vllm_ascend.utils:calculate_ep_buffer_size")
def fit_every_choice(original: Function) -> int:
    from vllm.config import get_current_vllm_config
    from vllm_ascend.utils import get_ascend_device_type

    megabytes: int = original()
    config = get_current_vllm_config()
    parallel, model = config.parallel_config, getattr(config.model_config, "hf_config", None)
    tp = parallel.tensor_parallel_size
    is_fused = (
        getattr(model, "moe_quantize", getattr(model, "quantize", None)) == "w8a8_dynamic"
        and parallel.enable_expert_parallel
        and 1 < tp * parallel.data_parallel_size <= 16
        and get_ascend_device_type().name == "_910_93"
    )
    if not is_fused:
        return megabytes
    model = config.model_config.hf_text_config
    tokens = math.ceil(config.scheduler_config.max_num_batched_tokens / tp)
    values = tokens * getattr(model, "num_experts_per_tok", 1) * model.hidden_size
    return max(megabytes, math.ceil(values * _BYTES_A_VALUE / 2**20) + _SPARE_MB)
