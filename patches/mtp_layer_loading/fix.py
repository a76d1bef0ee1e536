"""Upstream: the MTP drafter builds DeepSeek's layer by itself, past vLLM's loader and its registry.
Right: it is loaded as the model is, so it is the model's own and gets the model's fixes.
Fix: hand the draft model's configuration to the loader.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps


@replaces("vllm_ascend.worker.mtp_proposer_v1:MtpProposer.load_model", releases="<0.10.2")
@replaces("vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model", releases=">=0.10.2")
def load_as_a_model(drafter: Any, target: Any = None) -> None:
    from vllm.model_executor.model_loader import get_model

    config = drafter.vllm_config
    layers = config.compilation_config.static_forward_context
    of_the_model = set(layers)
    draft = config.speculative_config.draft_model_config
    # Else the loader would ask a quantized checkpoint for each parameter that its layers derive.
    draft.quantization = config.model_config.quantization
    drafter.model = get_model(vllm_config=config, model_config=draft)
    names = [name for name in layers.keys() - of_the_model if hasattr(layers[name], "kv_cache")]
    drafter.attn_layer_name = names if target else names[0]  # a list since it is given the model


@wraps(
    "vllm.model_executor.models.deepseek_mtp:DeepSeekMTP._rewrite_spec_layer_name", releases="<0.10"
)
def keep_the_embedding_in_its_layer(original: Function, model: Any, layer: int, name: str) -> Any:
    """vLLM has moved it out of the layer, and this vllm-ascend's model has not."""
    return name if "embed_tokens" in name else original(model, layer, name)
