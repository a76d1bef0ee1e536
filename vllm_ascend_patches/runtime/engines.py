"""The engines under which the patches do nothing."""

from __future__ import annotations

from typing import Any


def uncovered_engine(vllm_config: Any) -> str | None:
    """The start of a sentence that names it."""
    from vllm import envs
    from vllm_ascend.ascend_config import init_ascend_config

    torchair = getattr(init_ascend_config(vllm_config), "torchair_graph_config", None)
    # TorchAir's graph cache ignores source, so a patched graph would outlive its patch.
    if torchair is not None and torchair.enabled:
        return "TorchAir graphs are"
    return None if getattr(envs, "VLLM_USE_V1", True) else "The V0 engine is"
