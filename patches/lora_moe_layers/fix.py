"""Upstream: LoRA claims the router and the experts, for which it has no wrapper that works here.
Right: adapters of the other layers are served, as in earlier releases.
Fix: take those layers off LoRA's lists. vLLM then rejects an adapter that has weights for them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.utils:get_supported_lora_modules", releases="<0.12")
def leave_out_routers(original: Function, model: Any) -> Any:
    """This vLLM does not claim the experts yet. For MLA, see `_is_ours`."""
    from vllm.model_executor.layers.linear import ReplicatedLinear

    layers = dict(model.named_modules())
    has_experts = any(hasattr(layer, "moe_instance_id") for layer in layers.values())
    if not has_experts or any(hasattr(layer, "kv_lora_rank") for layer in layers.values()):
        return original(model)
    routers = [path for path, layer in layers.items() if isinstance(layer, ReplicatedLinear)]
    return sorted(set(original(model)) - {path.rpartition(".")[2] for path in routers})


@wraps("vllm.lora.utils:get_supported_lora_modules", releases=">=0.12,<0.18")
def leave_out_moe_layers(original: Function, model: Any) -> Any:
    from vllm.model_executor.layers.fused_moe.layer import FusedMoE
    from vllm.model_executor.layers.linear import ReplicatedLinear

    if not _is_ours(model):
        return original(model)
    unfit = {
        path.rpartition(".")[2]
        for path, layer in model.named_modules()
        if isinstance(layer, (FusedMoE, ReplicatedLinear))
    }
    return [name for name in original(model) if name not in unfit]


@wraps("vllm.lora.utils:process_packed_modules_mapping", releases=">=0.12,<0.18")
def map_no_experts(original: Function, model: Any) -> Any:
    from vllm.model_executor.utils import get_packed_modules_mapping

    return get_packed_modules_mapping(model) if _is_ours(model) else original(model)


@wraps("lora_manager._match_target_modules")
def skip_second_name(original: Function, manager: Any, module_name: str) -> Any:
    """The shared expert's second name is in no adapter, so LoRA would clear its weights."""
    return "._shared_experts." not in module_name and original(manager, module_name)


@wraps("vllm.lora.utils:get_supported_lora_modules", releases=">=0.18")
def leave_out_unfit_layers(original: Function, model: Any) -> Any:
    from vllm.model_executor.layers.linear import ReplicatedLinear

    if not (unfit := _unfit_experts(model)):
        return original(model)
    unfit += [path for path, layer in model.named_modules() if isinstance(layer, ReplicatedLinear)]
    return sorted(set(original(model)) - {path.rpartition(".")[2] for path in unfit})


@wraps("vllm.lora.utils:process_packed_modules_mapping", releases=">=0.18")
def map_no_unfit_experts(original: Function, model: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm.model_executor.utils import get_packed_modules_mapping

    if _unfit_experts(model):
        return get_packed_modules_mapping(model)
    return original(model, *args, **kwargs)


def _unfit_experts(model: Any) -> list[str]:
    """0.23.0 has a wrapper for experts, but not with expert parallelism or a shared expert."""
    from vllm.model_executor.layers.fused_moe.layer import FusedMoE

    experts = {path: each for path, each in model.named_modules() if isinstance(each, FusedMoE)}
    try:
        from vllm_ascend.lora.fused_moe import _assert_ascend_moe_lora_supported

        for layer in experts.values():
            _assert_ascend_moe_lora_supported(layer)
    except (ImportError, AssertionError):
        return list(experts)
    return []


def _is_ours(model: Any) -> bool:
    """MLA calls its projections past their wrappers, so it would ignore an adapter in silence."""
    from vllm.attention.layer import MLAAttention
    from vllm.model_executor.layers.fused_moe.layer import FusedMoE

    def has(kind: type) -> bool:
        return any(isinstance(layer, kind) for layer in model.modules())

    return has(FusedMoE) and not has(MLAAttention)
