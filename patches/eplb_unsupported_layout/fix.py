"""Upstream: dynamic EPLB in a layout that it cannot serve fails after loading, and names no cause.
Right: the operator learns at once what the launch needs.
Fix: refuse such a launch before its weights load.
"""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before

_MODELS = ("deepseek_v2", "deepseek_v3", "qwen3_moe")


@before("runner.load_model", releases="<0.18")
def refuse_early(runner: Any) -> None:
    if runner.dynamic_eplb and (need := _unmet_need(runner.vllm_config)):
        raise UnsupportedLaunchError(
            f"Dynamic EPLB on this release needs {need}. Change that, or take dynamic_eplb and "
            "expert_map_record_path out of --additional-config."
        )


@before("runner.load_model", releases=">=0.18")
def refuse_pipelines(runner: Any) -> None:
    """This release takes other models too, and asks for expert parallelism itself."""
    if runner.parallel_config.pipeline_parallel_size > 1:
        refuse_early(runner)


@before("runner.load_model", releases=">=0.13,<0.23")
def refuse_uneven_slots(runner: Any) -> None:
    """Earlier and later releases say this themselves."""
    from vllm.distributed import get_ep_group

    extra = runner.vllm_config.additional_config or {}
    nested = extra.get("eplb_config")
    settings, key = (
        (nested, "num_redundant_experts") if nested else (extra, "init_redundancy_expert")
    )
    if not runner.dynamic_eplb or settings.get("expert_map_path"):
        return
    experts, ranks = runner.model_config.get_num_experts(), get_ep_group().world_size
    if runner.parallel_config.enable_expert_parallel and (experts + settings.get(key, 0)) % ranks:
        raise UnsupportedLaunchError(
            f"Dynamic EPLB needs as many experts on each of the {ranks} ranks. "
            f"Set {key} to {-experts % ranks} plus a multiple of {ranks}."
        )


def _unmet_need(vllm_config: Any) -> str | None:
    from vllm.distributed import get_ep_group

    parallel, model = vllm_config.parallel_config, vllm_config.model_config.hf_config
    if parallel.pipeline_parallel_size > 1:
        return f"one pipeline stage, not --pipeline-parallel-size {parallel.pipeline_parallel_size}"
    if not parallel.enable_expert_parallel or get_ep_group().world_size < 2:
        return "--enable-expert-parallel on two or more ranks"
    if model.model_type not in _MODELS:
        return f"one of the model types {', '.join(_MODELS)}, not {model.model_type}"
    if (
        getattr(model, "mlp_only_layers", None)
        or getattr(model, "decoder_sparse_step", 1) != 1
        or getattr(model, "moe_layer_freq", 1) != 1
    ):
        return "a model with no dense layers but those of first_k_dense_replace"
    return None
