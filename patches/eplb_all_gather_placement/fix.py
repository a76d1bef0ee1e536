"""Under all-gather, each (token, expert) pair is computed once, in a slot that has the expert."""

from __future__ import annotations

from typing import Any

from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary
from vllm.distributed import get_ep_group

from vllm_ascend_patches.eplb.replicas import agree_on_replicas
from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_DISPATCHER = "vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithAllGather"

# With replicas, each rank's log2phy prefers its own. This has, for a layer's log2phy, the table
# that all ranks share. Without replicas they share log2phy itself.
_tables: Any = WeakTensorKeyDictionary()


@wraps(f"{_DISPATCHER}.token_dispatch", dormant=True)
def dispatch_by_placement(original: Function, dispatcher: Any, *args: Any, **call: Any) -> Any:
    from vllm_ascend_patches import kernels

    log2phy = call.get("log2phy")
    if log2phy is None or call.get("expert_map") is None:  # no EPLB, or no expert parallelism
        return original(dispatcher, *args, **call)
    states, weights = call["hidden_states"], call["topk_weights"]
    if call.get("apply_router_weight_on_input"):
        states = states * weights.to(states.dtype)
    slots, rank = dispatcher.num_experts_local, dispatcher.ep_rank
    rows, counts, places = kernels.dispatch(
        kernels.Rows(states, call.get("pertoken_scale")),
        kernels.route(kernels.LogicalIds(call["topk_ids"]), _tables.get(log2phy, log2phy)),
        local=range(rank * slots, (rank + 1) * slots),
        total=dispatcher.ep_size * slots,
        quantize=call.get("with_quant", False),
    )
    return {
        "hidden_states": rows.values,
        "dynamic_scale": rows.scales,
        "group_list": counts.values,
        "group_list_type": 1,
        "context_metadata": {"places": places, "topk_weights": weights},
    }


@wraps(f"{_DISPATCHER}.token_combine", dormant=True)
def combine_by_placement(
    original: Function,
    dispatcher: Any,
    hidden_states: Tensor,
    context_metadata: dict[str, Any],
    bias: Tensor | None = None,
) -> Any:
    from vllm_ascend_patches import kernels

    if "places" not in context_metadata:
        return original(dispatcher, hidden_states, context_metadata, bias)
    places, weights = context_metadata["places"], context_metadata["topk_weights"]
    return kernels.combine(hidden_states, places, weights)


def _agree_once_loaded(original: Function, method: Any, layer: Any) -> None:
    original(method, layer)
    log2phy = getattr(layer, "log2phy", None)  # a plugin's own layer has none
    if log2phy is None or layer.expert_map is None:
        return
    wake("eplb-all-gather-placement")
    if layer.global_redundant_expert_num:
        table = agree_on_replicas(layer.expert_map, get_ep_group())
        _tables[log2phy] = log2phy.new_empty(table.shape).copy_(table)


quantized = wraps(
    "vllm_ascend.quantization.quant_config:AscendFusedMoEMethod.process_weights_after_loading"
)(_agree_once_loaded)
unquantized = wraps(
    "vllm_ascend.ops.fused_moe.fused_moe:"
    "AscendUnquantizedFusedMoEMethod.process_weights_after_loading"
)(_agree_once_loaded)


@wraps("vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.do_update_expert_map")
def agree_after_a_move(
    original: Function, adaptor: Any, layer_id: int, updated_expert_map: Tensor
) -> None:
    original(adaptor, layer_id, updated_expert_map)
    log2phy = getattr(adaptor, "log2phy_map_per_layer", {}).get(layer_id)
    if log2phy is not None and log2phy in _tables:
        # In place, because captured graphs read this memory.
        _tables[log2phy].copy_(agree_on_replicas(updated_expert_map, get_ep_group()))
