"""What each kind of model needs that vllm-ascend lacks, and what works instead."""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.overrides import Function

_RECURRENT = "layers with a recurrent state"
_MISSING = {
    "gpt_oss": "attention sinks, and experts with a bias and a clamped activation",
    "grok-1": "experts with a GELU activation",
    "longcat_flash": "zero experts, and two attention layers a block",
    **dict.fromkeys(["jamba", "kimi_linear", "lfm2_moe", "nemotron_h"], _RECURRENT),
    **dict.fromkeys(["minimax", "minimax_m1", "minimax_text_01"], _RECURRENT),
}


def refuse_early(original: Function, model: Any, parallel: Any) -> None:
    if reason := _no_layout_works(model.hf_text_config) or _layout_fails(model, parallel):
        raise UnsupportedLaunchError(reason)
    original(model, parallel)


def _no_layout_works(config: Any) -> str | None:
    missing = _MISSING.get(config.model_type)
    if config.model_type == "granitemoehybrid" and "mamba" in config.layers_block_type:
        missing = _RECURRENT
    return missing and (
        f"{config.model_type} needs {missing}, which this vllm-ascend lacks. No layout works: "
        "serve it from a later release."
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
