"""Upstream: the MTP drafter looks its model up in a table of its own, which lacks GLM-4.5.
Right: vLLM has an MTP model for GLM-4.5, which the drafter can run as it runs DeepSeek's.
Fix: answer the lookup with that model.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.spec_decode.mtp_proposer:_load_model")
def find_glm(original: Function, architecture: str) -> Any:
    if architecture != "Glm4MoeForCausalLM":
        return original(architecture)
    from vllm.model_executor.models.glm4_moe_mtp import Glm4MoeMTP

    return Glm4MoeMTP
