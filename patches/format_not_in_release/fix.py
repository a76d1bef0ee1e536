"""Upstream: a checkpoint in a format that the release lacks is taken for one that it has.
Right: the operator learns at once that it cannot load, and which formats can.
Fix: refuse it before vLLM picks a quantization method.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("model_config._verify_quantization", releases="<0.18")
def refuse_early(model: Any) -> None:
    from vllm.platforms import current_platform

    from vllm_ascend_patches import formats
    from vllm_ascend_patches.runtime.ranks import has_experts

    text = model.hf_text_config.to_dict()
    settings = formats.stored_settings(vars(model.hf_config)) or formats.stored_settings(text)
    method = formats.method_of(settings) if settings else model.quantization
    loadable = current_platform.supported_quantization
    if not method or not loadable:  # another platform's empty list stands for all
        return
    shape = {name: value for name, value in text.items() if value != settings}
    if weights := formats.unloadable(method, settings, loadable, has_experts=has_experts(shape)):
        raise UnsupportedLaunchError(
            f"This vllm-ascend cannot load {weights}. {formats.what_loads(loadable)}"
        )


@before("model_config._verify_quantization", releases=">=0.18")
def refuse_other_methods(model: Any) -> None:
    from vllm.platforms import current_platform

    from vllm_ascend_patches import formats

    settings = formats.stored_settings(vars(model.hf_config))
    settings = settings or formats.stored_settings(vars(model.hf_text_config))
    method = formats.method_of(settings) if settings else model.quantization
    loadable = current_platform.supported_quantization
    if method and loadable and (weights := formats.unloadable_later(method, settings, loadable)):
        raise UnsupportedLaunchError(
            f"This vllm-ascend cannot load {weights}. Serve a float checkpoint, or one in a "
            f"format that loads here: {', '.join(loadable)}."
        )
