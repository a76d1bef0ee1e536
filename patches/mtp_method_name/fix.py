"""Upstream: MTP has one name, "deepseek_mtp", whatever the model.
Right: later releases and the models' own guides call the same thing "mtp" or "glm4_moe_mtp".
Fix: translate those names before vLLM checks them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("vllm.engine.arg_utils:EngineArgs.create_engine_config")
def translate(arguments: Any) -> None:
    settings = arguments.speculative_config
    if not settings:
        return
    is_implied = not (settings.get("method") or settings.get("model"))
    if is_implied or settings.get("method") in ("mtp", "glm4_moe_mtp"):
        arguments.speculative_config = {**settings, "method": "deepseek_mtp"}
