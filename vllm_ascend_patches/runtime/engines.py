"""What a worker's engine means for the patches."""

from __future__ import annotations

from typing import Any


def is_v0() -> bool:
    from vllm import envs

    return not getattr(envs, "VLLM_USE_V1", True)


def key_torchair_graphs(runner: Any, digest: str) -> None:
    """TorchAir keys a cached graph by `str(model)`, not by source, and runs it without a check."""
    from vllm_ascend.ascend_config import get_ascend_config

    torchair = getattr(get_ascend_config(), "torchair_graph_config", None)
    if torchair is not None and torchair.enabled:
        drafter = getattr(getattr(runner, "drafter", None), "model", None)
        for model in filter(None, (runner.model, drafter)):
            model.extra_repr = lambda: f"vllm-ascend-patches {digest}"
