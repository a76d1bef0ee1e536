"""Upstream: a model or layout that the release cannot serve fails late, and names no cause.
Right: the operator learns at once what is missing, and what works instead.
Fix: refuse such a launch while its configuration is checked.
"""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before

_MAMBA = "Mamba layers with a recurrent state"
_MISSING = {
    "gpt_oss": "attention sinks, and experts with a bias and a clamped activation",
    "grok-1": "experts with a GELU activation",
    "jamba": _MAMBA,
    "lfm2_moe": "convolution layers with a recurrent state",
    # vLLM builds one class for these three.
    **dict.fromkeys(
        ["minimax", "minimax_m1", "minimax_text_01"], "lightning attention with a recurrent state"
    ),
}


@before("vllm_config.__post_init__", releases="<0.13")
def refuse_longcat_too(config: Any) -> None:
    _refuse(
        config, {**_MISSING, "longcat_flash": "zero experts, and two attention layers per block"}
    )


@before("vllm_config.__post_init__", releases=">=0.13,<0.18")
def refuse_early(config: Any) -> None:
    _refuse(config, _MISSING)


@before("vllm_config.__post_init__", releases=">=0.18")
def refuse_fewer(config: Any) -> None:
    """These releases have gained some of what those models need."""
    model = config.model_config and config.model_config.hf_text_config
    if model and model.model_type in ("jamba", "lfm2_moe", "nemotron_h"):
        _refuse(config, _MISSING)
    elif model and (reason := _layout_fails(config.model_config, config.parallel_config)):
        raise UnsupportedLaunchError(reason)


def _refuse(config: Any, missing: dict[str, str]) -> None:
    from vllm_ascend_patches.runtime.engines import uncovered_engine

    model = config.model_config
    if model is None:
        return
    reason = _no_layout_works(model.hf_text_config, missing)
    reason = reason or _layout_fails(model, config.parallel_config)
    if reason and not uncovered_engine(config):  # we know nothing of what those can serve
        raise UnsupportedLaunchError(reason)


def _no_layout_works(config: Any, missing_by_model: dict[str, str]) -> str | None:
    missing = missing_by_model.get(config.model_type)
    if config.model_type == "granitemoehybrid" and "mamba" in config.layers_block_type:
        missing = _MAMBA
    if config.model_type == "nemotron_h" and "E" in config.hybrid_override_pattern:
        missing = "experts without a gate"
    return missing and (
        f"{config.model_type} needs {missing}, which this vllm-ascend lacks. No layout works. "
        "Look for a later release in vllm-ascend's list of supported models."
    )


def _layout_fails(model: Any, parallel: Any) -> str | None:
    config = model.hf_text_config
    chunk = getattr(config, "attention_chunk_size", None)
    if config.model_type == "llama4_text" and chunk and model.max_model_len > chunk:
        return (
            f"Llama 4 attends in chunks of {chunk} tokens, which this vllm-ascend cannot do. "
            f"Any layout works with --max-model-len {chunk}."
        )
    if config.model_type == "dbrx" and parallel.enable_expert_parallel:
        return "vLLM cannot give DBRX's experts to different ranks. Drop --enable-expert-parallel."
    width = getattr(config, "moe_intermediate_size", None)
    ranks = parallel.data_parallel_size * parallel.tensor_parallel_size
    if isinstance(width, int) and width % ranks and not parallel.enable_expert_parallel:
        return (
            f"Each expert would be cut over DP x TP = {ranks} ranks, which do not divide its width "
            f"of {width}. Add --enable-expert-parallel."
        )
    return None
