"""Upstream: Dots1's block gives (routed + shared) x factor.
Right: routed x factor + shared.
Fix: divide the shared expert's output by the factor.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_WITH_A_FACTOR = Switch()
_FACTOR = State[float](__name__, "factor")  # on the layer


@after("vllm.model_executor.models.dots1:Dots1MoE.__init__", releases="<0.13")
def scale_down(block: Any) -> None:
    factor = block.routed_scaling_factor
    if factor != 1 and block.shared_experts is not None:
        block.shared_experts.register_forward_hook(lambda _, __, shared: shared / factor)


@after("vllm.model_executor.models.dots1:Dots1MoE.__init__", releases=">=0.13")
def note_the_factor(block: Any) -> None:
    """The layer calls the shared expert's parts one by one, and LoRA passes by their hooks."""
    if block.routed_scaling_factor != 1 and block.shared_experts is not None:
        _FACTOR.set(block.experts, block.routed_scaling_factor)
        _WITH_A_FACTOR.turn_on()


@wraps("shared_moe_layer.forward", releases=">=0.13", when=_WITH_A_FACTOR)
def scale_the_shared_output(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    outputs = original(layer, *args, **kwargs)
    factor = _FACTOR.get(layer)
    return outputs if factor is None else (outputs[0] / factor, outputs[1])
