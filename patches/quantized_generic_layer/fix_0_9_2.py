"""The method sends nothing if its group has one rank. It then follows the expert map."""

from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import build


@wraps("vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__")
def keep_to_local_experts(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    if method := build(original, layer, *args, **kwargs):
        method.ep_group = SimpleNamespace(world_size=1)
        layer.quant_method.sends_nothing = True  # so dp-token-exchange brings it the tokens
