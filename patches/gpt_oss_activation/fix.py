"""Upstream: the experts' MLP compares vLLM's enum of activations with a text, and finds none.
Right: gpt-oss gets its clamped SwiGLU.
Fix: hand the MLP the activation's name.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("expert_mlp:unquant_apply_mlp")
def name_the_activation(original: Function, activation: Any = None, **call: Any) -> Any:
    return original(activation=getattr(activation, "value", activation), **call)
