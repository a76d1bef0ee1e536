"""Upstream: for static kernels, the MoE layer reads vLLM's list of layers, which may be None.
Right: without that list, vLLM counts no layers, and there is nothing to correct.
Fix: switch the layer's correction off then. The flag does nothing else.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("moe_layer.__init__")
def leave_the_counter_alone(layer: Any) -> None:
    if not layer.vllm_config.compilation_config.fast_moe_cold_start:
        layer.enable_npugraph_ex_static_kernel = False
