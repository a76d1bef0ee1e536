"""What a worker's engine means for the patches."""

from __future__ import annotations

from typing import Any


def uncovered_engine(vllm_config: Any) -> str | None:
    """The start of a sentence that names it, if the patches do nothing there."""
    from vllm import envs

    if _has_torchair(vllm_config) and not vllm_config.model_config.use_mla:
        return "TorchAir graphs of a model without MLA are"
    return None if getattr(envs, "VLLM_USE_V1", True) else "The V0 engine is"


def key_torchair_graphs(runner: Any, digest: str) -> None:
    """TorchAir keys a cached graph by `str(model)`, not by source, and runs it without a check."""
    if _has_torchair(runner.vllm_config):
        drafter = getattr(getattr(runner, "drafter", None), "model", None)
        for model in filter(None, (runner.model, drafter)):
            model.extra_repr = lambda: f"vllm-ascend-patches {digest}"


def _has_torchair(vllm_config: Any) -> bool:
    from vllm_ascend.ascend_config import init_ascend_config

    torchair = getattr(init_ascend_config(vllm_config), "torchair_graph_config", None)
    return bool(torchair and torchair.enabled)
