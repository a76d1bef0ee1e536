"""Upstream: LoRA picks a wrapper by a layer's exact class, and has none for vllm-ascend's QKV.
Right: that layer takes the wrapper of the class that it derives from.
Fix: give it that wrapper.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.utils:from_layer")
def wrap_qkv(
    original: Function,
    layer: Any,
    max_loras: int,
    lora_config: Any,
    packed_modules_list: list[str],
    model_config: Any = None,
) -> Any:
    from vllm.lora.layers import MergedQKVParallelLinearWithLoRA, QKVParallelLinearWithLoRA
    from vllm_ascend.ops.linear import AscendQKVParallelLinear

    # No layer of vllm-ascend's has a fully sharded wrapper.
    if type(layer) is not AscendQKVParallelLinear or lora_config.fully_sharded_loras:
        return original(layer, max_loras, lora_config, packed_modules_list, model_config)
    is_merged = len(packed_modules_list) == 3
    wrapper = (MergedQKVParallelLinearWithLoRA if is_merged else QKVParallelLinearWithLoRA)(layer)
    wrapper.create_lora_weights(max_loras, lora_config, model_config)
    return wrapper
