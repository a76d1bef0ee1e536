"""Float experts follow the placement, report their load and move, as W8A8 experts do."""

from __future__ import annotations

from typing import Any

from vllm_ascend.ascend_config import get_ascend_config

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_LAYER = "vllm_ascend.ops.fused_moe.fused_moe"
_METHOD = f"{_LAYER}:AscendUnquantizedFusedMoEMethod"
_ADAPTOR = "vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor"


@wraps(f"{_METHOD}.__init__")
def allow_eplb(original: Function, method: Any, *args: Any, **kwargs: Any) -> None:
    from vllm_ascend.quantization.w8a8_dynamic import AscendW8A8DynamicFusedMoEMethod

    original(method, *args, **kwargs)
    config = get_ascend_config()
    if config.expert_map_record_path:
        method.dynamic_eplb = True  # or the layer is told no load
    if config.expert_map_path:
        # Half-way through its constructor, the layer refuses a map unless it finds this.
        method.quant_method = object.__new__(AscendW8A8DynamicFusedMoEMethod)


@wraps(f"{_LAYER}:AscendFusedMoE._get_quant_type")
def be_float_again(original: Function, layer: Any) -> Any:
    """The constructor's last step, and the first after that refusal to look at the method."""
    if _is_float(layer):
        vars(layer.quant_method).pop("quant_method", None)
        if layer.log2phy is not None or layer.dynamic_eplb:
            wake("eplb-unquantized")
    return original(layer)


@wraps(f"{_METHOD}.apply", dormant=True)
def keep_log2phy(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    if call.get("log2phy") is not None and call.get("expert_map") is not None:
        # Of the two maps the original hands on only this one, so it carries the other.
        call["expert_map"].log2phy = call["log2phy"]
        # The profile run draws ids below this, and they are logical ones.
        call["global_num_experts"] = call["router_logits"].shape[-1]
    return original(method, *args, **call)


@wraps("vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod.fused_experts", dormant=True)
def hand_on_log2phy(original: Function, exchange: Any, *args: Any, **call: Any) -> Any:
    if hasattr(call.get("expert_map"), "log2phy"):
        call["log2phy"] = call["expert_map"].log2phy
    return original(exchange, *args, **call)


@wraps(f"{_ADAPTOR}.__init__")
def list_float_experts(original: Function, adaptor: Any, model: Any, **kwargs: Any) -> None:
    layers = [each for each in model.modules() if hasattr(each, "moe_instance_id")]
    floats = [layer for layer in layers if _is_float(layer)]
    if 0 < len(floats) < len(layers):
        raise ValueError(
            "Dynamic EPLB moves all layers' experts through one set of buffers, so they must be "
            f"all float or all W8A8. Float here: {', '.join(each.layer_name for each in floats)}."
        )
    for layer in floats:
        # Views: what is copied into them lands in the stacked weights that the layer computes with.
        layer.w13_weight_list = list(layer.w13_weight.data.unbind())
        layer.w2_weight_list = list(layer.w2_weight.data.unbind())
        layer.w13_weight_scale_fp32_list = layer.w2_weight_scale_list = []
    adaptor.has_float_experts = bool(floats)
    original(adaptor, model, **kwargs)


@wraps(f"{_ADAPTOR}.init_buffer_tensor")
def move_the_lists(original: Function, adaptor: Any, num_buffer_tensor: int) -> None:
    if getattr(adaptor, "has_float_experts", False):
        adaptor.expert_weight_names = ["w13_weight_list", "w2_weight_list"]
    original(adaptor, num_buffer_tensor)


def _is_float(layer: Any) -> bool:
    from vllm_ascend.ops.fused_moe.fused_moe import AscendUnquantizedFusedMoEMethod

    return isinstance(layer.quant_method, AscendUnquantizedFusedMoEMethod)
