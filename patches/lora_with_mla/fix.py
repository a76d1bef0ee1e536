"""Upstream: LoRA claims MLA's projections, which attention folds or calls past their wrappers.
Right: adapters of the dense MLPs and shared experts are served, and no other is ignored.
Fix: take attention, routers and experts off LoRA's lists. vLLM then rejects an adapter for them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.utils:get_supported_lora_modules")
def keep_only_mlps(original: Function, model: Any) -> Any:
    names = original(model)
    return [n for n in names if n in ("gate_up_proj", "down_proj")] if _has_mla(model) else names


@wraps("vllm.lora.utils:process_packed_modules_mapping", releases=">=0.12,<0.18")
def map_no_experts(original: Function, model: Any) -> Any:
    from vllm.model_executor.utils import get_packed_modules_mapping

    return get_packed_modules_mapping(model) if _has_mla(model) else original(model)


def _has_mla(model: Any) -> bool:
    return any(hasattr(layer, "kv_b_proj") for layer in model.modules())
