"""Upstream: EPLB works on W8A8 experts only. Float ones are refused, or crash the adaptor.
Right: fp16/bf16 experts can follow a placement, report their load and move just as well.
Fix: finish building their layer, hand its log2phy on, and give the adaptor per-expert lists.
"""

from __future__ import annotations

import sys
from typing import Any

import torch
from torch import Tensor

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps
from vllm_ascend_patches.runtime.state import Scoped, State

_WITH_EPLB = Switch()
_LOG2PHY = Scoped[Tensor]()
_MOVES_FLOAT_EXPERTS = State[bool](__name__, "moves_float_experts")  # on the adaptor


@wraps("moe_layer.__init__", releases="<0.18")
def allow_eplb(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    try:
        original(layer, *args, **kwargs)
    except ValueError as error:
        if "Eplb supports only w8a8_dynamic" not in str(error) or not _is_float(layer):
            raise
        _finish_building(layer, kwargs["num_experts"])
    if _is_float(layer) and (layer.log2phy is not None or layer.dynamic_eplb):
        layer.quant_method.dynamic_eplb = bool(layer.dynamic_eplb)  # recording needs the load too
        _WITH_EPLB.turn_on()


def _finish_building(layer: Any, logical_experts: int) -> None:
    """The layer has read the map. It still needs a weight for each slot, and its dispatchers."""
    from vllm_ascend.ascend_config import get_ascend_config

    config = layer.moe_config
    config.original_num_experts = logical_experts
    config.num_experts, config.num_local_experts = layer.global_num_experts, layer.local_num_experts
    layer.quant_method.create_weights(
        layer,
        layer.local_num_experts,
        layer.hidden_size,
        layer.intermediate_size_per_partition,
        layer.params_dtype,
        weight_loader=layer.weight_loader,
    )
    sys.modules[type(layer.quant_method).__module__].setup_moe_comm_method(config)
    layer.enable_shared_expert_dp = get_ascend_config().enable_shared_expert_dp
    if hasattr(layer, "_get_quant_type"):
        layer.quant_type = layer._get_quant_type()


@wraps("float_method.process_weights_after_loading", releases="<0.18", when=_WITH_EPLB)
def keep_movable_experts_plain(original: Function, method: Any, layer: Any) -> None:
    """To reach one expert of a stack in NZ format, a device converts the whole stack."""
    original(method, layer)
    if getattr(layer, "dynamic_eplb", False):
        for weight in (layer.w13_weight, layer.w2_weight):
            plain = torch.empty(weight.shape, dtype=weight.dtype, device=weight.device)
            weight.data = plain.copy_(weight.data)


@wraps("float_method.apply", releases="!=0.12.0,<0.18", when=_WITH_EPLB)
def keep_the_count_too(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    """Outside the profile run, these releases need the number of slots."""
    if call["enable_force_load_balance"]:
        return keep_log2phy(original, method, *args, **call)
    with _LOG2PHY.holding(None if call.get("expert_map") is None else call.get("log2phy")):
        return original(method, *args, **call)


@wraps("float_method.apply", releases="==0.12.0", when=_WITH_EPLB)
def keep_log2phy(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    log2phy = None if call.get("expert_map") is None else call.get("log2phy")
    if log2phy is not None:
        # The profile run draws ids below this, and they are logical ones.
        call["global_num_experts"] = call["router_logits"].shape[-1]
    with _LOG2PHY.holding(log2phy):
        return original(method, *args, **call)


@wraps("comm_method.fused_experts", releases=">=0.12,<0.18", when=_WITH_EPLB)
def hand_on_log2phy(original: Function, comm_method: Any, *args: Any, **call: Any) -> Any:
    if _LOG2PHY.value is not None:
        call["log2phy"] = _LOG2PHY.value
    return original(comm_method, *args, **call)


@wraps("comm_method.fused_experts", releases="<0.12", when=_WITH_EPLB)
def count_replicas_too(original: Function, comm_method: Any, *args: Any, **call: Any) -> Any:
    if _LOG2PHY.value is not None:
        slots = comm_method.moe_config.num_experts
        call["global_redundant_expert_num"] = slots - len(_LOG2PHY.value)
    return hand_on_log2phy(original, comm_method, *args, **call)


@wraps("eplb_adaptor.__init__", releases="<0.18")
def list_float_experts(original: Function, adaptor: Any, model: Any, **kwargs: Any) -> None:
    layers = [each for each in model.modules() if hasattr(each, "moe_instance_id")]
    floats = [layer for layer in layers if _is_float(layer)]
    if 0 < len(floats) < len(layers):
        raise UnsupportedLaunchError(
            "Dynamic EPLB moves all layers' experts through one set of buffers, so they must be "
            f"all float or all W8A8. Float here: {', '.join(each.layer_name for each in floats)}."
        )
    for layer in floats:
        # Views: what is copied into them lands in the stacked weights that the layer computes with.
        layer.w13_weight_list = list(layer.w13_weight.data.unbind())
        layer.w2_weight_list = list(layer.w2_weight.data.unbind())
        layer.w13_weight_scale_fp32_list = layer.w2_weight_scale_list = []
        layer.w2_weight_scale_fp32_list = []
    _MOVES_FLOAT_EXPERTS.set(adaptor, bool(floats))
    original(adaptor, model, **kwargs)


@before("eplb_adaptor.init_buffer_tensor", releases=">=0.12,<0.18")  # earlier, it moves rows
def move_the_lists(adaptor: Any) -> None:
    if _MOVES_FLOAT_EXPERTS.get(adaptor):
        adaptor.expert_weight_names = ["w13_weight_list", "w2_weight_list"]


def _is_float(layer: Any) -> bool:
    return type(layer.quant_method).__name__ == "AscendUnquantizedFusedMoEMethod"


@wraps("float_method.apply", releases=">=0.18")
def draw_logical_experts(original: Function, method: Any, *args: Any, **call: Any) -> Any:
    """All that is left here: the profile run draws its experts from the number of slots."""
    if call["enable_force_load_balance"] and call["log2phy"] is not None:
        call["global_num_experts"] = len(call["log2phy"])
    return original(method, *args, **call)
