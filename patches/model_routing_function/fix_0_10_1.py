"""These models use the generic layer."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import adapt_function, weigh_input

_LAYER = "vllm_ascend.ops.common_fused_moe:AscendFusedMoE"

build = wraps(f"{_LAYER}.__init__")(adapt_function)
step = wraps(f"{_LAYER}.forward_impl", dormant=True)(weigh_input)
