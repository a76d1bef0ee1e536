"""Upstream: LoRA claims the router and the experts, for which it has no wrapper that works here.
Right: adapters of the other layers are served, as in earlier releases.
Fix: take those layers off LoRA's list. vLLM then rejects an adapter that has weights for them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.utils:get_supported_lora_modules")
def leave_out_moe_layers(original: Function, model: Any) -> list[str]:
    from vllm.attention.layer import MLAAttention
    from vllm.model_executor.layers.fused_moe.layer import FusedMoE
    from vllm.model_executor.layers.linear import ReplicatedLinear

    names: list[str] = original(model)
    layers = dict(model.named_modules())
    # MLA calls its projections past their wrappers, so it would ignore an adapter in silence.
    if any(isinstance(layer, MLAAttention) for layer in layers.values()):
        return names
    unfit = {
        path.rpartition(".")[2]
        for path, layer in layers.items()
        if isinstance(layer, (FusedMoE, ReplicatedLinear))
    }
    has_experts = any(isinstance(layer, FusedMoE) for layer in layers.values())
    return [name for name in names if name not in unfit] if has_experts else names
