"""Upstream: the MTP drafter builds DeepSeek's layer by itself, past vLLM's loader and its registry.
Right: it is loaded as the model is, so it is the model's own and gets the model's fixes.
Fix: hand the draft model's configuration to the loader.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps


@replaces("vllm_ascend.worker.mtp_proposer_v1:MtpProposer.load_model", releases="<0.10.2")
@replaces("vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model", releases="==0.10.2")
def load_as_a_model(drafter: Any, *_: Any) -> None:
    from vllm.model_executor.model_loader import get_model

    config = drafter.vllm_config
    draft = config.speculative_config.draft_model_config
    # Else the loader would ask a quantized checkpoint for each parameter that its layers derive.
    draft.quantization = config.model_config.quantization
    drafter.model = get_model(vllm_config=config, model_config=draft)


@wraps("vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model", releases=">=0.11")
def load_the_traced_model(original: Function, drafter: Any, model: Any) -> None:
    """Upstream's subclass adds tracing. Shared-expert DP takes TorchAir's model."""
    from vllm import ModelRegistry
    from vllm_ascend.spec_decode.mtp_proposer import DeepSeekMTP

    if drafter.enable_shared_expert_dp:
        original(drafter, model)
        return
    if not drafter.torchair_graph_enabled:  # TorchAir's runner has registered its own
        ModelRegistry.register_model("DeepSeekMTPModel", DeepSeekMTP)
    load_as_a_model(drafter)
