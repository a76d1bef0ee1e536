"""The method sends nothing if its group has one rank. It then follows the expert map."""

from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import build


@wraps("vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__")
def keep_to_local_experts(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    from vllm.config import get_current_vllm_config

    method = build(original, layer, *args, **kwargs)
    # With TP 1 nothing sums its complete result. But a graph cannot hold its all-to-all.
    is_right = method and layer.ep_size == layer.dp_size > 1
    if method and not (is_right and get_current_vllm_config().model_config.enforce_eager):
        method.ep_group = SimpleNamespace(world_size=1)
        layer.quant_method.sends_nothing = True  # so dp-token-exchange brings it the tokens
