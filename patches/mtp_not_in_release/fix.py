"""Upstream: MTP on a model that it cannot draft for fails with an error that names no way out.
Right: the operator learns at once for which models this release has MTP.
Fix: refuse such a launch before vLLM looks for the draft model.
"""

from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import Function, before, wraps


@before("vllm.config:SpeculativeConfig.__post_init__", releases="<0.10")
def allow_deepseek(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3")


@before("vllm.config:SpeculativeConfig.__post_init__", releases=">=0.10,<0.11")
def allow_glm_too(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3", "glm4_moe")


@wraps("vllm.engine.arg_utils:EngineArgs.create_speculative_config", releases="==0.11.0")
def allow_three(original: Function, arguments: Any, **call: Any) -> Any:
    """vllm-ascend replaces the method that is hooked elsewhere."""
    if settings := arguments.speculative_config:
        speculation = SimpleNamespace(**{"method": None, "model": None, **settings, **call})
        _allow(speculation, "deepseek_v3", "deepseek_v32", "glm4_moe")
    return original(arguments, **call)


@before("vllm.config.speculative:SpeculativeConfig.__post_init__", releases="==0.12.0")
def allow_four(speculation: Any) -> None:
    _allow(speculation, "deepseek_v3", "deepseek_v32", "glm4_moe", "qwen3_next")


@before("vllm.config.speculative:SpeculativeConfig.__post_init__", releases="==0.13.0")
def allow_all_of_vllms(speculation: Any) -> None:
    older = "deepseek_v3", "deepseek_v32", "glm4_moe", "qwen3_next"
    _allow(speculation, *older, "ernie4_5_moe", "longcat_flash", "pangu_ultra_moe")


@wraps("vllm.engine.arg_utils:EngineArgs.create_speculative_config", releases=">=0.18")
def name_the_model(original: Function, arguments: Any, **call: Any) -> Any:
    """vLLM blames the method where it finds no MTP layer for the model."""
    try:
        return original(arguments, **call)
    except NotImplementedError as error:
        if "Unsupported speculative method: 'mtp'" not in str(error):
            raise
    raise UnsupportedLaunchError(
        f"This vllm-ascend has no MTP for {call['target_model_config'].hf_text_config.model_type}. "
        'Take --speculative-config out, or give it "method": "ngram".'
    )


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
