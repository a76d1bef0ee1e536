"""Upstream: Phi-MoE's output bias is loaded, but never added.
Right: the logits include it.
Fix: hand it to the logits processor in each call, since LoRA swaps that module after loading.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm.model_executor.models.phimoe:PhiMoEForCausalLM.compute_logits")
def hand_over_bias(model: Any, *args: Any, **kwargs: Any) -> Any:
    # vLLM makes the parameter even where the checkpoint has nothing for it.
    bias = model.lm_head.bias if getattr(model.config, "lm_head_bias", False) else None
    return model.logits_processor(model.lm_head, *args, embedding_bias=bias, **kwargs)
