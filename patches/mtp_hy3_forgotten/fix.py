"""Upstream: vllm-ascend replaces vLLM's rules for draft models with a copy that lacks Hy3.
Right: with MTP, Hy3's draft model is the MTP layer in its own checkpoint.
Fix: add that rule after vllm-ascend's.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("vllm.config.model:ModelConfig.__post_init__", releases=">=0.23")
def add_the_rule(model: Any) -> None:
    from vllm.config.speculative import SpeculativeConfig

    if model.hf_overrides is SpeculativeConfig.hf_config_override:
        model.hf_overrides = _as_a_draft_model


def _as_a_draft_model(config: Any) -> Any:
    from vllm.config.speculative import SpeculativeConfig

    config = SpeculativeConfig.hf_config_override(config)
    if config.model_type == "hy_v3" and getattr(config, "num_nextn_predict_layers", 0):
        config.model_type = "hy_v3_mtp"
        config.architectures = ["HYV3MTPModel"]
        config.n_predict = config.num_nextn_predict_layers
    return config
