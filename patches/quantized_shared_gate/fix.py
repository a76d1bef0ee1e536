"""Upstream: the path for a quantized shared expert leaves its gate out.
Right: its output is scaled by sigmoid(expert_gate(input)), as on the path for float weights.
Fix: apply the gate after that path.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_A_GATE = Switch()
_OWN_PATHS = ("W8A8", "W4A8", "W4A8MXFP")


def _loses_its_gate(layer: Any) -> bool:
    shared = layer._shared_experts
    if getattr(shared, "expert_gate", None) is None or layer.quant_type.name not in _OWN_PATHS:
        return False
    return all(hasattr(each, "weight_scale") for each in (shared.gate_up_proj, shared.down_proj))


@after("moe_layer.__init__")
def notice_gate(layer: Any) -> None:
    if _loses_its_gate(layer):
        _WITH_A_GATE.turn_on()


@wraps("moe_layer._forward_shared_experts", when=_WITH_A_GATE)
def apply_gate(original: Function, layer: Any, hidden_states: Any, events: Any) -> Any:
    output = original(layer, hidden_states, events)
    if not _loses_its_gate(layer):
        return output
    gate, _ = layer._shared_experts.expert_gate(hidden_states)
    return gate.sigmoid() * output
