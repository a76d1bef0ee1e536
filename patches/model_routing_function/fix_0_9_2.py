"""These models use vLLM's own layer."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import adapt_function, weigh_input

_LAYER = "vllm.model_executor.layers.fused_moe.layer:FusedMoE"

build = wraps(f"{_LAYER}.__init__")(adapt_function)
step = wraps(f"{_LAYER}.forward_impl", dormant=True)(weigh_input)
