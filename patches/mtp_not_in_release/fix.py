"""Upstream: MTP on a model that it cannot draft for fails with an error that names no way out.
Right: the operator learns at once for which models this release has MTP.
Fix: refuse such a launch before vLLM looks for the draft model.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("vllm.config:SpeculativeConfig.__post_init__", releases="<0.10")
def allow_deepseek(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3")


@before("vllm.config:SpeculativeConfig.__post_init__", releases=">=0.10,<0.11")
def allow_glm_too(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3", "glm4_moe")


@before("vllm.config.speculative:SpeculativeConfig.__post_init__", releases=">=0.11")
def allow_four(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3", "deepseek_v32", "glm4_moe", "qwen3_next")


def _allow(speculation: Any, *models: str) -> None:
    from vllm_ascend_patches.runtime.ranks import has_experts

    target = speculation.target_model_config
    if not target or speculation.model or not (speculation.method or "mtp").endswith("mtp"):
        return
    config = target.hf_text_config
    if config.model_type not in models and has_experts(config.to_dict()):
        raise UnsupportedLaunchError(
            f"This vllm-ascend has no MTP for {config.model_type}, only for {', '.join(models)}. "
            'Take --speculative-config out, or give it "method": "ngram".'
        )
