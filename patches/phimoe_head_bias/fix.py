"""Upstream: Phi-MoE's output bias is loaded, but never added.
Right: the logits include it.
Fix: hand it to the logits processor, which takes one.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm.model_executor.models.phimoe:PhiMoEForCausalLM.__init__")
def hand_over_bias(model: Any) -> None:
    if getattr(model.config, "lm_head_bias", False):
        model.logits_processor.register_forward_pre_hook(
            lambda _, args, kwargs: (args, {**kwargs, "embedding_bias": model.lm_head.bias}),
            with_kwargs=True,
        )
