"""Upstream: Hunyuan's shared experts get no name, and vllm-ascend lists such layers by name.
Right: each layer has a name of its own.
Fix: move the layer to its proper name before the next block is built.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.model_executor.models.hunyuan_v1:HunYuanSparseMoeBlock.__init__")
def name_shared_expert(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    from vllm.config import get_current_vllm_config

    original(block, *args, **kwargs)
    layers = get_current_vllm_config().compilation_config.static_forward_context
    if layer := layers.pop(".down_proj", None):
        layer.prefix = f"{kwargs['prefix']}.shared_mlp.down_proj"
        layers[layer.prefix] = layer
