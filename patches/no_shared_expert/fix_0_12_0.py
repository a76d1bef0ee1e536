"""Without a shared expert the layer becomes the plain one. Some blocks still want a pair."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

_MODELS = "vllm.model_executor.models"


@wraps("vllm_ascend.ops.fused_moe.fused_moe:AscendSharedFusedMoE.__init__")
def become_plain(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    from vllm_ascend.ops.fused_moe.fused_moe import AscendFusedMoE

    original(layer, *args, **kwargs)
    if layer._shared_experts is None:
        layer.__class__ = AscendFusedMoE


def _return_a_pair(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    if block.experts._shared_experts is None:
        block.experts.register_forward_hook(lambda _, __, routed: (None, routed))


deepseek = wraps(f"{_MODELS}.deepseek_v2:DeepseekV2MoE.__init__")(_return_a_pair)
dots1 = wraps(f"{_MODELS}.dots1:Dots1MoE.__init__")(_return_a_pair)
ernie = wraps(f"{_MODELS}.ernie45_moe:Ernie4_5_MoeMoE.__init__")(_return_a_pair)
pangu = wraps(f"{_MODELS}.openpangu:OpenPanguMoE.__init__")(_return_a_pair)
