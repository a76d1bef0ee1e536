"""Upstream: once GLM-4.5 is built, listing its MoE layers fails at a layer of another stage.
Right: the list has the layers of this stage.
Fix: finish the list.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.model_executor.models.glm4_moe:Glm4MoeForCausalLM.__init__")
def list_own_layers(original: Function, model: Any, **arguments: Any) -> None:
    try:
        original(model, **arguments)
    except AssertionError:
        if not hasattr(model, "moe_layers"):  # it failed earlier, for another reason
            raise
        own = model.model.layers[model.model.start_layer : model.model.end_layer]
        model.moe_layers = [layer.mlp.experts for layer in own if hasattr(layer.mlp, "experts")]
