"""The test for 256 experts stands inside the methods of all layers but vLLM's unquantized one."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import check_rule, is_taken_over, take_over, torch_router_errs

_LAYERS = "vllm_ascend.ops.fused_moe"
_QUANTIZED = "vllm_ascend.quantization.quant_config:AscendFusedMoEMethod"

custom_layer = wraps(f"{_LAYERS}:AscendFusedMoE.__init__")(check_rule)


@wraps("vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__")
def check_generic_layer(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    if kwargs.get("quant_config") is not None:
        check_rule(original, layer, *args, **kwargs)
        return
    original(layer, *args, **kwargs)
    if layer.custom_routing_function is None and torch_router_errs(layer):
        take_over(layer)


def _show_one_expert_less(original: Function, method: Any, **kwargs: Any) -> Any:
    """The count must equal the logits' width, so the choice is made first, from the whole ones."""
    route, logits = kwargs.get("custom_routing_function"), kwargs["router_logits"]
    if route and is_taken_over(route):
        choice = route(kwargs["x"], logits)
        kwargs["custom_routing_function"] = lambda **_: choice
        kwargs.update(router_logits=logits[:, 1:], global_num_experts=logits.shape[1] - 1)
    return original(method, **kwargs)


unquantized = wraps(f"{_LAYERS}:AscendUnquantizedFusedMoEMethod.apply", dormant=True)(
    _show_one_expert_less
)
quantized = wraps(f"{_QUANTIZED}.apply", dormant=True)(_show_one_expert_less)
