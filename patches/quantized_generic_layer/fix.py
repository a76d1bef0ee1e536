"""Upstream: inside vLLM's MoE layer, the W8A8 method communicates by itself, as if it were alone.
Right: that layer does the communication, and expects a partial sum from its method.
Fix: run such experts the way the layer expects. Build a float layer as in a float model.
"""

from typing import Any

from vllm_ascend_patches.moe import routing
from vllm_ascend_patches.moe.quantization import LAYER_COMMUNICATES, kind_of
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_NEEDED = Switch()
_LOCAL_EXPERTS = State[range](__name__, "local_experts")  # on a layer whose experts are split


@wraps("moe_layer.__init__")
def build_float_layer_as_float(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    if kind_of(kwargs.get("quant_config"), kwargs.get("prefix", "")) == "FLOAT":
        kwargs["quant_config"] = None
    original(layer, *args, **kwargs)


@after("moe_layer.__init__", releases="<0.10")
def mark_unless_method_is_right(layer: Any) -> None:
    from vllm.config import get_current_vllm_config

    # With TP 1 nothing sums the method's complete result. But a graph cannot hold its all-to-all.
    has_tp_1 = layer.ep_size == layer.dp_size > 1
    if _is_w8a8(layer) and not (has_tp_1 and get_current_vllm_config().model_config.enforce_eager):
        _mark_and_keep_routing(layer)


@after("moe_layer.__init__", releases="==0.10.0")
def mark_if_split(layer: Any) -> None:
    if _is_w8a8(layer) and layer.ep_size > 1:
        _mark_and_keep_routing(layer)


@after("moe_layer.__init__", releases="==0.10.1")
def mark_if_split_or_in_a_graph(layer: Any) -> None:
    if _is_w8a8(layer) and (layer.ep_size > 1 or layer.quant_method.quant_method.use_aclgraph):
        _mark(layer)


@after("moe_layer.__init__", releases=">=0.10.2")
def mark_if_split_on_a2(layer: Any) -> None:
    """A3 never takes all-gather, and after any other method a complete result is right."""
    from vllm_ascend.utils import get_ascend_soc_version

    if _is_w8a8(layer) and layer.ep_size > 1 and get_ascend_soc_version().name == "A2":
        _mark(layer)


def _mark_and_keep_routing(layer: Any) -> None:
    """For 256 experts the method calls the fused router itself, and `_select` would not."""
    _mark(layer)
    if layer.expert_map is not None:
        held = [expert for expert, slot in enumerate(layer.expert_map.tolist()) if slot >= 0]
        if held:  # vLLM gives a rank consecutive experts
            _LOCAL_EXPERTS.set(layer, range(held[0], held[-1] + 1))
    is_like_v3 = layer.global_num_experts == routing.DEEPSEEK_V3_EXPERTS
    if is_like_v3 and layer.custom_routing_function is None:
        routing.take_over(layer)


def _is_w8a8(layer: Any) -> bool:
    return kind_of(layer.quant_config, layer.layer_name) == "W8A8_DYNAMIC"


def _mark(layer: Any) -> None:
    LAYER_COMMUNICATES.set(layer, True)
    _NEEDED.turn_on()


@wraps("w8a8_method.apply", releases="<0.10.1", when=_NEEDED)
def run_local_experts(
    original: Function, method: Any, layer: Any, x: Any, logits: Any, *args: Any, **kwargs: Any
) -> Any:
    from vllm_ascend.quantization.w8a8_dynamic import fused_experts

    if not LAYER_COMMUNICATES.get(layer):
        return original(method, layer, x, logits, *args, **kwargs)
    weights, ids = _select(layer, x, logits)
    weights = weights.to(x.dtype)
    if local := _LOCAL_EXPERTS.get(layer):
        return _run_split_experts(layer, x, weights, ids, local)
    return fused_experts(top_k=layer.top_k, **_arguments(layer, x, weights, ids))


def _run_split_experts(layer: Any, x: Any, weights: Any, ids: Any, local: range) -> Any:
    """With the fused routing operators. `fused_experts` would sort and sum in plain torch."""
    from vllm_ascend.quantization.w8a8_dynamic import apply_mlp

    from vllm_ascend_patches import kernels

    rows, counts, places = kernels.dispatch(kernels.quantize(x), ids, local, len(layer.expert_map))
    matrices = layer.w13_weight, layer.w13_weight_scale, layer.w2_weight, layer.w2_weight_scale
    results = apply_mlp(rows.values, *matrices, counts.values, rows.scales, group_list_type=1)
    return kernels.combine(results, places, weights)


@wraps("w8a8_method.apply", releases=">=0.10.1", when=_NEEDED)
def run_on_the_layers_comm_method(
    original: Function, method: Any, layer: Any, x: Any, logits: Any, *args: Any, **kwargs: Any
) -> Any:
    from vllm.forward_context import get_forward_context
    from vllm_ascend.ops import common_fused_moe

    if not LAYER_COMMUNICATES.get(layer):
        return original(method, layer, x, logits, *args, **kwargs)
    weights, ids, row_idx = _select(layer, x, logits)
    arguments = {**_arguments(layer, x, weights, ids), "use_int8_w8a8": True}
    comm_method = get_forward_context().moe_comm_method
    if hasattr(comm_method, "fused_experts"):
        return comm_method.fused_experts(row_idx=row_idx, **arguments)
    return common_fused_moe.fused_experts(**arguments)


@wraps(
    "vllm_ascend.distributed.moe_comm_method:AllGatherCommImpl.permute",
    releases="==0.10.1",
    when=_NEEDED,
)
def quantize_rows(original: Function, *args: Any) -> Any:
    """The original ignores its last argument, which asks for int8 rows."""
    from vllm_ascend_patches.kernels import quantize

    rows, counts, scales, count_type = original(*args)
    if args[-1]:
        rows, scales = quantize(rows)
    return rows, counts, scales, count_type


def _select(layer: Any, x: Any, logits: Any) -> Any:
    from vllm_ascend.quantization.w8a8_dynamic import select_experts

    return select_experts(hidden_states=x, router_logits=logits, **routing.arguments_of(layer))


def _arguments(layer: Any, x: Any, weights: Any, ids: Any) -> dict[str, Any]:
    return {
        "hidden_states": x,
        "topk_weights": weights,
        "topk_ids": ids,
        "expert_map": layer.expert_map,
        "w1": layer.w13_weight,
        "w1_scale": layer.w13_weight_scale,
        "w2": layer.w2_weight,
        "w2_scale": layer.w2_weight_scale,
    }
