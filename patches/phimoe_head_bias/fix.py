"""The logits processor takes a bias, but is not given one."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.model_executor.models.phimoe:PhiMoEForCausalLM.__init__")
def hand_over_bias(original: Function, model: Any, *, vllm_config: Any, prefix: str = "") -> None:
    original(model, vllm_config=vllm_config, prefix=prefix)
    if getattr(model.config, "lm_head_bias", False):
        model.logits_processor.register_forward_pre_hook(
            lambda _, args, kwargs: (args, {**kwargs, "embedding_bias": model.lm_head.bias}),
            with_kwargs=True,
        )
